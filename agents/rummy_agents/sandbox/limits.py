"""What a bot in a process of its own may use."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import psutil

from rummy_env.inputs import check_settings, integer, real, setting

SECONDS_PER_MOVE = 10.0
MEMORY = 4096  # MB


def _optional_seconds(name: str, value: Any) -> float | None:
    return None if value in (None, 0) else real(name, value, 0.01, 10_000_000)


@dataclass(frozen=True)
class Limits:
    """The limits on a Python file or a program. A bot that passes one forfeits the match.

    Attributes:
        seconds_per_match: The time for all its moves in one match. None or 0 means no limit.
        memory: The megabytes that its process may allocate, on Linux. 0 means no limit.
        retire_after: A tournament retires a bot once it has forfeited this many matches, if that
            is over half of those it has played. 0 means never.
    """

    seconds_per_move: float = setting(SECONDS_PER_MOVE, real, low=0.01, high=86_400)
    seconds_per_match: float | None = setting(None, _optional_seconds)
    memory: int = setting(MEMORY, integer, low=0, high=1 << 24)
    retire_after: int = setting(0, integer, low=0, high=10_000_000)

    def __post_init__(self) -> None:
        check_settings(self)

    def retires(self, forfeits: int, matches: int) -> bool:
        """Whether a bot that has forfeited so many of its matches is retired.

        Its share counts, so that playing more matches does not retire a bot that seldom fails.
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
