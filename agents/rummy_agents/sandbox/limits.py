"""What a bot in a process of its own may use."""

import sys
from collections.abc import Sequence
from typing import Any

import psutil
from pydantic import Field, field_validator

from rummy_env.settings import Settings

SECONDS_PER_MOVE = 10.0
MEMORY = 4096  # MB


class Limits(Settings):
    """The limits on a Python file or a program. A bot that passes one forfeits the match.

    Attributes:
        seconds_per_move: The time for one move.
        seconds_per_match: The time for all its moves in one match. None or 0 means no limit.
        memory: The megabytes that its process may allocate, on Linux. 0 means no limit.
        retire_after: A tournament retires a bot once it has forfeited this many matches, if that
            is over half of those it has played. 0 means never.
    """

    seconds_per_move: float = Field(SECONDS_PER_MOVE, ge=0.01, le=86_400)
    seconds_per_match: float | None = Field(None, ge=0.01, le=10_000_000)
    memory: int = Field(MEMORY, ge=0, le=1 << 24)
    retire_after: int = Field(0, ge=0, le=10_000_000)

    @field_validator("seconds_per_match", mode="before")
    @classmethod
    def _zero_is_no_limit(cls, seconds: Any) -> Any:
        return None if seconds == 0 else seconds

    def retires(self, forfeits: int, matches: int) -> bool:
        """Whether a bot with this record is retired.

        Its share counts, so that playing more matches does not retire a bot that seldom fails.

        Args:
            forfeits: How many matches it has forfeited.
            matches: How many it has played, including those.
        """
        return 0 < self.retire_after <= forfeits and 2 * forfeits > matches


def limit_own_memory(megabytes: int) -> None:
    """Let this process allocate that much more. Only Linux enforces such a limit."""
    if sys.platform == "linux" and megabytes:
        import resource

        most = psutil.Process().memory_info().data + (megabytes << 20)
        current, _ = resource.getrlimit(resource.RLIMIT_DATA)
        if current == resource.RLIM_INFINITY or most <= current:
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def with_memory_limit(command: Sequence[str], megabytes: int) -> list[str]:
    """The command, held to the same limit from its first instruction."""
    if sys.platform != "linux" or not megabytes:
        return list(command)
    return ["/bin/sh", "-c", f'ulimit -d {megabytes << 10} 2>&-; exec "$@"', "rummy", *command]
