"""The standard suite: one scorecard that can be compared between people and machines."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rummy_agents.arena.matches import SECONDS_PER_MOVE, match
from rummy_agents.arena.play.forfeits import no_forfeit_warnings, warn_of_forfeits
from rummy_agents.arena.statistics.scores import SCORE_HEADINGS, AgentScore
from rummy_agents.tables import Printable, Table
from rummy_env import Rules

# Nothing below may change, nor how these baselines play, without a new version.
VERSION = 1
SEED = 5_000_000_001
MATCHES = {"random": 200, "greedy": 1000, "expert": 1000, "search": 100}


@dataclass(frozen=True)
class Scorecard(Printable):
    """What `benchmark` found. It prints as a table."""

    agent: str
    suite_version: int
    against: dict[str, AgentScore]

    def to_dict(self) -> dict[str, Any]:
        """What `rummy benchmark --json` prints."""
        return dataclasses.asdict(self) | {"matches": MATCHES}

    def _parts(self) -> Iterator[str | Table]:
        yield f"{self.agent} on standard suite {self.suite_version} (classic, 2 players)"
        rows = (
            (name, f"{MATCHES[name]:,}", *score.cells(), f"{score.forfeits:,}")
            for name, score in self.against.items()
        )
        yield Table(("against", "matches", *SCORE_HEADINGS, "forfeits"), rows)


def benchmark(
    agent: Any,
    *,
    workers: int = 1,
    seconds_per_move: float = SECONDS_PER_MOVE,
    progress: bool = False,
) -> Scorecard:
    """Play two-player `classic` against each baseline, on the suite's own fixed deals."""
    with no_forfeit_warnings():  # one for the whole suite will do
        results = {
            baseline: match(
                [agent, baseline],
                matches=matches,
                rules=Rules(),
                seed=SEED,
                workers=workers,
                seconds_per_move=seconds_per_move,
                progress=progress,
            )
            for baseline, matches in MATCHES.items()
        }
    against = {baseline: result.agents[0] for baseline, result in results.items()}
    name = against["greedy"].name
    listed = [forfeit for result in results.values() for forfeit in result.forfeits]
    warn_of_forfeits(name, sum(score.forfeits for score in against.values()), listed)
    return Scorecard(name, VERSION, against)
