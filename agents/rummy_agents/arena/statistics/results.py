"""What a tournament found, as data and in words."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rummy_agents.arena.play.forfeits import Forfeit, LeftOut, Retirement, mishaps
from rummy_agents.arena.statistics.intervals import Interval
from rummy_agents.arena.statistics.pace import Pace
from rummy_agents.arena.statistics.scores import AgentScore, Style, describe_endings
from rummy_agents.tables import Printable, Table
from rummy_env import Rules

FORMAT, VERSION = "rummy500-standings", 1
SECRET = "secret"  # in place of a seed
_WIDEST_CROSS_TABLE = 12
_LEVEL = 0.1  # Elo: no more than the fit's own rounding


@dataclass(frozen=True)
class Standing:
    name: str
    rating: float
    rating_ci: Interval
    matches: int
    win_rate: float
    forfeits: int
    style: Style
    chance_best: float | None = None  # of being the strongest; None if too few deals were played

    @property
    def interval_text(self) -> str:
        low, high = self.rating_ci
        if not self.matches:
            return "unrated"
        return f"{round(low):+} to {round(high):+}" if low < high else "anchor"


@dataclass(frozen=True)
class TableResult:
    matches: int
    truncated: int
    agents: list[AgentScore]
    pace: Pace | None = None


@dataclass(frozen=True)
class TournamentResult(Printable):
    """What `tournament` found. It prints as tables."""

    rules: Rules
    seed: int | str  # a secret one is only in the store
    matches: int
    truncated: int
    anchor: str | None  # the agent that is rated 0; None if the mean is
    agents: list[Standing]  # strongest first
    cross_table: list[list[float | None]]  # of the matches that row or column won, row's share
    cycles: list[list[str]]  # three agents, each significantly ahead of the next
    tables: list[TableResult]
    forfeits: list[Forfeit]  # the first few
    endings: dict[str, int] = field(default_factory=dict)  # how many deals ended in each way
    budget: int | None = None  # if the tables were chosen as the results came in
    illegal_answers: dict[str, float] = field(default_factory=dict)  # each text agent's rate
    left_out: list[LeftOut] = field(default_factory=list)  # items that are not entered
    retired: list[Retirement] = field(default_factory=list)  # none of their matches count
    pace: Pace | None = None  # over all tables
    report: Path | None = field(default=None, compare=False)  # the page, if one was written

    @property
    def verdict(self) -> str:
        """Who is best and how sure that is, in a sentence."""
        if not self.matches:
            return "Nobody can be rated: every table had a bot that was retired."
        top = [one.name for one in self.agents if one.rating >= self.agents[0].rating - _LEVEL]
        leaders = f"{top[0]} leads" if len(top) == 1 else f"{' and '.join(top)} are level"
        # With wide intervals, the likeliest to be the best need not have the highest rating.
        best, rival, *_ = sorted(self.agents, key=lambda one: -(one.chance_best or 0))
        if (chance := best.chance_best) is None:
            return f"{leaders}, but too few matches were played to say who is best."
        if len(top) > 1:
            return f"{leaders} at the top: it is too close to call."
        if chance >= 0.95:
            sure = "over 99%" if chance > 0.99 else f"{chance:.0%}"
            return f"{best.name} is the best, and that is {sure} sure."
        chances = f"{chance:.0%} sure, against {rival.chance_best:.0%} for {rival.name}"
        if chance >= 0.75:
            return f"{best.name} is probably the best: that is {chances}."
        return f"{best.name} may be the best, but it is too close to call: {chances}."

    def to_dict(self) -> dict[str, Any]:
        """What `rummy tournament --json` prints."""
        # A large field's cross-table would take seconds to copy cell by cell.
        plain = dataclasses.asdict(dataclasses.replace(self, cross_table=[], report=None))
        del plain["report"]
        plain["cross_table"] = list(map(list, self.cross_table))
        return {"format": FORMAT, "version": VERSION, "verdict": self.verdict} | plain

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
        if self.matches:
            yield Table(("agent", "rating", "95% interval", "wins"), ratings)
        if self.matches and len(places) <= _WIDEST_CROSS_TABLE:
            shares = (
                (place, *("" if share is None else f"{share:.0%}" for share in row))
                for place, row in zip(places, self.cross_table, strict=True)
            )
            yield Table(("wins against", *places), shares)
        yield self.verdict
        if self.endings:
            yield describe_endings(self.endings)
        if self.pace:
            yield f"Pace: {self.pace}."
        for cycle in self.cycles:
            yield f"Cycle: {' beats '.join([*cycle, cycle[0]])}"
        yield from mishaps(self.truncated, self.agents, self.forfeits, self.illegal_answers)
        yield from map(str, self.retired)
        if self.left_out:
            yield "Left out:"
            yield from (f"  {one.name}: {one.reason}" for one in self.left_out)
