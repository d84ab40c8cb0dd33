"""What a tournament found, as data and in words."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rummy_agents.arena.play.forfeits import Forfeit, LeftOut, Retirement, mishaps
from rummy_agents.arena.statistics.intervals import Interval
from rummy_agents.arena.statistics.scores import AgentScore, Pace, Style, describe_endings
from rummy_agents.tables import Printable, Table
from rummy_env import Rules
from rummy_env.formats.standings import FORMAT, VERSION

SECRET = "secret"  # in place of a seed
_WIDEST_CROSS_TABLE = 12
_LEVEL = 0.1  # Elo: no more than the fit's own rounding


@dataclass(frozen=True)
class Standing:
    """One agent's place in a tournament.

    Attributes:
        name: The agent's name.
        rating: Its rating on the Elo scale.
        rating_ci: The 95% interval of that rating.
        matches: The matches that it played, less those that a third agent forfeited.
        win_rate: The share of those that it won.
        forfeits: The matches that it forfeited.
        style: How it plays: `take_rate`, the share of its turns that begin with a take;
            `cards_per_take`; `out_rate`, the share of deals in which it goes out; `caught_with`,
            the points in its hand at the end of a deal; and `ms_per_move`.
        chance_best: The chance that it is the strongest, or None if too few deals were played.
    """

    name: str
    rating: float
    rating_ci: Interval
    matches: int
    win_rate: float
    forfeits: int
    style: Style
    chance_best: float | None = None

    @property
    def interval_text(self) -> str:
        """The interval as the reports show it."""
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
    """What `tournament` found. It prints as tables.

    Attributes:
        rules: The rules of every match.
        seed: The seed, or `"secret"` if only the store knows it.
        matches: The matches that count.
        truncated: Those that were cut off at `max_deals`, and are nobody's win.
        anchor: The agent that is rated 0. If it is None, the mean rating is 0.
        agents: The rated agents, strongest first.
        cross_table: For each two agents, in that order, the first one's share of the matches that
            either won. It is None where neither won any.
        cycles: Groups of three agents of which each is significantly ahead of the next.
        tables: For each table, its `matches`, `truncated`, `pace` and the scores of its `agents`.
        forfeits: The first 20 forfeits, and the first of every agent.
        endings: How many deals ended in each way.
        budget: The budget of matches, if the tables were chosen as the results came in.
        illegal_answers: For each text agent, the share of its answers that held no legal move.
        left_out: The `name` of each item that was not entered, and the `reason`.
        retired: The `name`, `forfeits` and first `reason` of each retired bot. None of their
            matches count.
        pace: How quickly the deals went, over all tables.
        report: The path of `report.html`, if it was written.
    """

    rules: Rules
    seed: int | str
    matches: int
    truncated: int
    anchor: str | None
    agents: list[Standing]
    cross_table: list[list[float | None]]
    cycles: list[list[str]]
    tables: list[TableResult]
    forfeits: list[Forfeit]
    endings: dict[str, int] = field(default_factory=dict)
    budget: int | None = None
    illegal_answers: dict[str, float] = field(default_factory=dict)
    left_out: list[LeftOut] = field(default_factory=list)
    retired: list[Retirement] = field(default_factory=list)
    pace: Pace | None = None
    report: Path | None = field(default=None, compare=False)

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
        ratings, shares = [], []
        for place, (one, row) in enumerate(zip(self.agents, self.cross_table, strict=True), 1):
            figures = f"{round(one.rating):+}", one.interval_text, f"{one.win_rate:.1%}"
            ratings.append([f"{place}. {one.name}", *figures])
            if len(row) <= _WIDEST_CROSS_TABLE:
                shares.append([str(place), *("" if won is None else f"{won:.0%}" for won in row)])
        if self.matches:
            yield Table(("agent", "rating", "95% interval", "wins"), ratings)
        if self.matches and shares:
            yield Table(("wins against", *(place for place, *_ in shares)), shares)
        yield self.verdict
        if self.endings:
            yield describe_endings(self.endings)
        if self.pace:
            yield f"Pace: {self.pace}."
        for cycle in self.cycles:
            yield f"Cycle: {' beats '.join([*cycle, cycle[0]])}"
        yield from mishaps(self)
        yield from map(str, self.retired)
        if self.left_out:
            yield "Left out:"
            yield from (f"  {one.name}: {one.reason}" for one in self.left_out)
