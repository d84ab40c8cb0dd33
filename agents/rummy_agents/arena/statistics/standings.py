"""What a tournament found: ratings, the cross-table, cycles and styles."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rummy_agents.arena.play.blocks import COUNTS
from rummy_agents.arena.play.forfeits import Forfeit, mishaps
from rummy_agents.arena.statistics.intervals import Interval, win_rate_interval
from rummy_agents.arena.statistics.ratings import Meeting, pair_wins, rate
from rummy_agents.arena.statistics.scores import (
    AgentScore,
    Scores,
    Style,
    count_endings,
    describe_endings,
)
from rummy_agents.tables import Printable, Table
from rummy_env import Rules
from rummy_env.compiled import Array

FORMAT, VERSION = "rummy500-standings", 1
_WIDEST_CROSS_TABLE = 12


@dataclass(frozen=True)
class Standing:
    name: str
    rating: float
    rating_ci: Interval
    matches: int
    win_rate: float
    forfeits: int
    style: Style

    @property
    def interval_text(self) -> str:
        low, high = self.rating_ci
        return f"{round(low):+} to {round(high):+}" if low < high else "anchor"


@dataclass(frozen=True)
class TableResult:
    matches: int
    truncated: int
    agents: list[AgentScore]


@dataclass(frozen=True)
class TournamentResult(Printable):
    """What `tournament` found. It prints as tables."""

    rules: Rules
    seed: int
    matches: int
    truncated: int
    anchor: str | None  # the agent that is rated 0; None if the mean is
    agents: list[Standing]  # strongest first
    cross_table: list[list[float | None]]  # of the matches that row or column won, row's share
    cycles: list[list[str]]  # three agents, each significantly ahead of the next
    tables: list[TableResult]
    forfeits: list[Forfeit]  # the first few
    endings: dict[str, int] = field(default_factory=dict)  # how many deals ended in each way

    def to_dict(self) -> dict[str, Any]:
        """What `rummy tournament --json` prints."""
        return {"format": FORMAT, "version": VERSION} | dataclasses.asdict(self)

    def _parts(self) -> Iterator[str | Table]:
        yield f"{self.matches:,} matches ({self.rules}; seed {self.seed})"
        places = [str(place + 1) for place in range(len(self.agents))]
        ratings = (
            (
                f"{place}. {one.name}",
                f"{round(one.rating):+}",
                one.interval_text,
                f"{one.win_rate:.1%}",
            )
            for place, one in zip(places, self.agents, strict=True)
        )
        yield Table(("agent", "rating", "95% interval", "wins"), ratings)
        if len(places) <= _WIDEST_CROSS_TABLE:
            shares = (
                (place, *("" if share is None else f"{share:.0%}" for share in row))
                for place, row in zip(places, self.cross_table, strict=True)
            )
            yield Table(("wins against", *places), shares)
        if self.endings:
            yield describe_endings(self.endings)
        for cycle in self.cycles:
            yield f"Cycle: {' beats '.join([*cycle, cycle[0]])}"
        yield from mishaps(self.truncated, self.agents, self.forfeits)


def standings(
    names: Sequence[str],
    anchor: int | None,
    tables: Sequence[tuple[Sequence[int], Scores]],
    rules: Rules,
    seed: int,
    forfeits: list[Forfeit],
) -> TournamentResult:
    meetings = [Meeting(lineup, scores.wins) for lineup, scores in tables]
    ratings, intervals = rate(meetings, len(names), anchor)
    order = sorted(range(len(names)), key=lambda entrant: -ratings[entrant])
    blocks = len(meetings[0].wins)
    wins = pair_wins(meetings, len(names), {blocks: np.ones(blocks)})[np.ix_(order, order)]
    return TournamentResult(
        rules,
        seed,
        sum(scores.matches for _, scores in tables),
        sum(scores.truncated for _, scores in tables),
        None if anchor is None else names[anchor],
        [_standing(n, names[n], float(ratings[n]), intervals[n], tables) for n in order],
        [
            [won / (won + lost) if won + lost else None for won, lost in zip(*pair, strict=True)]
            for pair in zip(wins.tolist(), wins.T.tolist(), strict=True)
        ],
        [[names[entrant] for entrant in cycle] for cycle in find_cycles(meetings, len(names))],
        [_table_result(lineup, names, scores) for lineup, scores in tables],
        forfeits,
        count_endings(*(scores for _, scores in tables)),
    )


def _standing(
    entrant: int,
    name: str,
    rating: float,
    interval: Array,
    tables: Sequence[tuple[Sequence[int], Scores]],
) -> Standing:
    counts, matches, wins, deals, forfeits = np.zeros(len(COUNTS)), 0, 0, 0, 0
    for lineup, scores in tables:
        for place in (place for place, seated in enumerate(lineup) if seated == entrant):
            counts += scores.counts[place]
            matches += scores.matches
            wins += int(scores.wins[:, place].sum())
            deals += int(scores.deals.sum())
            forfeits += int(scores.forfeits[place])
    low, high = interval.tolist()
    return Standing(
        name, rating, (low, high), matches, wins / matches, forfeits, Style.of(counts, deals)
    )


def _table_result(lineup: Sequence[int], names: Sequence[str], scores: Scores) -> TableResult:
    agents = [scores.of_agent(place, names[entrant]) for place, entrant in enumerate(lineup)]
    return TableResult(scores.matches, scores.truncated, agents)


def find_cycles(meetings: Sequence[Meeting], entrants: int) -> list[tuple[int, ...]]:
    """Triples that no rating can describe: each significantly ahead of the next, in a ring."""
    leads: dict[tuple[int, int], list[Array]] = {}
    for lineup, wins in meetings:
        for one, other in itertools.permutations(range(len(lineup)), 2):
            if lineup[one] != lineup[other]:
                lead = (wins[:, one] - wins[:, other]) / len(lineup)  # from -1 to 1
                leads.setdefault((lineup[one], lineup[other]), []).append(lead)
    ahead = {
        pair
        for pair, by_table in leads.items()
        if win_rate_interval(1 + np.mean(by_table, axis=0), 2)[0] > 0.5
    }
    return [
        (a, b, c)
        for a, b in sorted(ahead)
        for c in range(entrants)
        if a < min(b, c) and (b, c) in ahead and (c, a) in ahead
    ]
