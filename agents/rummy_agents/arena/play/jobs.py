"""Jobs: pure functions from a line-up and some blocks to their matches, run wherever suits."""

import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from typing import Protocol

from rummy_agents.arena.play.blocks import Played, block_seed, play_blocks
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.networks import UnfamiliarRulesWarning
from rummy_agents.sandbox.limits import Limits
from rummy_env import Rules

Results = Generator[tuple["Job", list[Played]], None, None]


@dataclass(frozen=True)
class Job:
    """Some blocks at one table."""

    lineup: tuple[Entrant, ...]
    rules: Rules
    seed: int
    blocks: range
    limits: Limits
    separate_deals: bool = False

    @classmethod
    def table(
        cls, lineup: tuple[Entrant, ...], rules: Rules, seed: int, blocks: range, limits: Limits
    ) -> "Job":
        """One whose matches share no cards if any of the line-up could remember them."""
        has_code = any(entrant.runs_own_code for entrant in lineup)
        return cls(lineup, rules, seed, blocks, limits, separate_deals=has_code)

    @property
    def matches(self) -> int:
        return len(self.blocks) * len(self.lineup)

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.lineup]

    def split(self) -> Iterator["Job"]:
        """Jobs of a useful size. That depends on the line-up alone, so workers change no result."""
        matches = min(entrant.job_matches for entrant in self.lineup)
        size = max(matches // len(self.lineup), 1)
        for first in range(0, len(self.blocks), size):
            yield replace(self, blocks=self.blocks[first : first + size])

    def run(self) -> list[Played]:
        seed = block_seed(self.seed + 1, self.blocks[0])
        said_already = warnings.catch_warnings(action="ignore", category=UnfamiliarRulesWarning)
        with said_already, ExitStack() as stack:
            players = [
                stack.enter_context(entrant.for_one_job(place, seed, self.limits, self.matches))
                for place, entrant in enumerate(self.lineup)
            ]
            return play_blocks(players, self.rules, self.seed, self.blocks, self.separate_deals)


class Runner(Protocol):
    def __call__(self, jobs: Iterable[Job]) -> Results:
        """Each job with its matches, in any order, reading ahead in `jobs` only a little."""

    def kept_open(self) -> AbstractContextManager[None]:
        """Within this, calls share their workers. After it, no worker or bot is left."""
