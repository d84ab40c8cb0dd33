"""What a bot in a process of its own may use, and the ways of losing that process."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import psutil

from rummy_env.inputs import check_settings, integer, real, setting

SECONDS_PER_MOVE = 10.0
MEMORY = 4096  # MB
SECONDS_TO_END = 1.0  # after its input is closed, to write its logs
MAX_PRINTED = 1 << 20  # bytes, in one move

# How the reasons begin for faults that cost a bot its process. Stores hold these words.
TOO_SLOW, ENDED, FLOODED = "took more than", "ended its process", "printed more than"
NO_MEMORY, NO_MOVE, NOT_LOADED = "raised MemoryError", "answered", "did not load again"


def is_breakdown(reason: str) -> bool:
    """Whether a forfeit cost the bot its process."""
    return reason.startswith((TOO_SLOW, ENDED, FLOODED, NO_MEMORY, NO_MOVE, NOT_LOADED))


class Lost(Exception):
    """A bot's process has hung, died or gone astray, and is of no more use."""


class TimedOut(Lost):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"{TOO_SLOW} {seconds:g} seconds")


def _optional_seconds(name: str, value: Any) -> float | None:
    return None if value in (None, 0) else real(name, value, 0.01, 10_000_000)


@dataclass(frozen=True)
class Limits:
    seconds_per_move: float = setting(SECONDS_PER_MOVE, real, low=0.01, high=86_400)
    seconds_per_match: float | None = setting(None, _optional_seconds)
    memory: int = setting(MEMORY, integer, low=0, high=1 << 24)  # 0 for no limit
    retire_after: int = setting(0, integer, low=0, high=10_000_000)  # forfeits; 0 for never

    def __post_init__(self) -> None:
        check_settings(self)

    @classmethod
    def of(cls, limits: "Limits | float") -> "Limits":
        """A number is the seconds for a move."""
        return limits if isinstance(limits, Limits) else cls(limits)

    @property
    def seconds_to_load(self) -> float:
        return min(max(12 * self.seconds_per_move, 30), 120)

    def retires(self, forfeits: int, matches: int) -> bool:
        """By their share, so that playing more matches does not retire a bot that seldom fails."""
        return 0 < self.retire_after <= forfeits and 2 * forfeits > matches


def limit_own_memory(megabytes: int) -> None:
    """Let this process allocate that much more. Only Linux enforces such a limit."""
    if sys.platform == "linux" and megabytes:
        import resource

        most = psutil.Process().memory_info().data + (megabytes << 20)
        if not 0 <= resource.getrlimit(resource.RLIMIT_DATA)[0] < most:  # none is -1
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def with_memory_limit(command: Sequence[str], megabytes: int) -> list[str]:
    """The command, held to the same limit from its first instruction."""
    if sys.platform != "linux" or not megabytes:
        return list(command)
    return ["/bin/sh", "-c", f'ulimit -d {megabytes << 10} 2>&-; exec "$@"', "rummy", *command]
