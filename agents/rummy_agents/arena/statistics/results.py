"""What a match or a tournament found, as data and in words."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rummy_agents.arena.play.forfeits import Forfeit, LeftOut, Retirement, summaries
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.statistics.intervals import Interval, as_json
from rummy_agents.arena.statistics.ratings import describe_rating
from rummy_agents.arena.statistics.scores import AgentScore, Pace, Scores, Style, describe_endings
from rummy_agents.arena.statistics.sequential import ERROR_RATE, MARGIN
from rummy_agents.tables import Printable, Table
from rummy_env import Rules
from rummy_env.compiled import Array
from rummy_env.formats.standings import FORMAT, VERSION

SECRET = "secret"  # in place of a seed
_WIDEST_CROSS_TABLE = 12
_LEVEL = 0.1  # Elo: no more than the fit's own rounding


@dataclass(frozen=True, kw_only=True)
class Result(Printable):
    """What the results of a match and of a tournament both have.

    Attributes:
        seed: The seed of the deals, or `"secret"` if only a tournament's store knows it.
        matches: How many matches count.
        truncated: How many of them were cut off at `max_deals`, and are nobody's win.
        forfeits: The first 20 forfeits. A tournament also lists the first of every agent.
        endings: How many deals ended in each way.
        illegal_answers: For each text agent, the share of its answers that held no legal move.
        pace: How quickly the deals went, or None if every match was forfeited.
    """

    rules: Rules
    seed: int | str
    matches: int
    truncated: int
    agents: list[Any]
    forfeits: list[Forfeit] = field(default_factory=list)
    endings: dict[str, int] = field(default_factory=dict)
    illegal_answers: dict[str, float] = field(default_factory=dict)
    pace: Pace | None = None

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return dataclasses.asdict(self)

    def _findings(self) -> Iterator[str | Table]:
        raise NotImplementedError

    def _parts(self) -> Iterator[str | Table]:
        yield f"{self.matches:,} matches ({self.rules}; seed {self.seed})"
        yield from self._findings()
        if self.endings:
            yield describe_endings(self.endings)
        if self.pace:
            yield f"Pace: {self.pace}."
        if self.truncated:
            yield f"{self.truncated:,} matches were truncated at max_deals, and are nobody's win."
        yield from summaries(self.agents, self.forfeits)
        for name, rate in self.illegal_answers.items():
            yield f"{name} named no legal move in {rate:.1%} of its answers."


def totals_of(tables: Mapping[Job, Scores]) -> dict[str, Any]:
    """The fields of a `Result` that add up over its tables."""
    total = Scores(players=0, blocks=0)
    answers: dict[str, Array] = {}
    for table, scores in tables.items():
        total.endings += scores.endings
        total.pace_counts += scores.pace_counts
        for name, counts in zip(table.names, scores.answers, strict=True):
            answers[name] = answers.get(name, 0) + counts
    return {
        "matches": sum(scores.matches for scores in tables.values()),
        "truncated": sum(scores.truncated for scores in tables.values()),
        "endings": total.endings_by_name() if tables else {},
        "illegal_answers": {name: float(bad / n) for name, (n, bad) in answers.items() if n},
        "pace": total.pace,
    }


@dataclass(frozen=True, kw_only=True)
class MatchResult(Result):
    """What `match` found. It prints as a table, and has all the attributes of a `Result`.

    Attributes:
        agents: Each agent's score, in the order in which they were given.
        verdict: With `until_decided`, it is `first`, `second`, `level` or `undecided`.
        points_margin: If that went by points, the lead a deal within which agents count as level.
    """

    agents: list[AgentScore]
    verdict: str | None
    points_margin: float | None = None

    def _findings(self) -> Iterator[str | Table]:
        rows = [["agent", *AgentScore.HEADINGS], *([a.name, *a.cells()] for a in self.agents)]
        if 2 * self.truncated > self.matches:
            yield "Most matches had no winner, so go by the points."
            rows = [[name, points, *wins] for name, *wins, points in rows]
        yield Table(rows[0], rows[1:])
        if self.verdict == "undecided":
            yield "Undecided: raise --matches to go on."
        elif self.verdict:
            stronger = self.agents[1 if self.verdict == "second" else 0]
            finding = f"{stronger.name} is stronger"
            margin, by = f"{MARGIN:.0%} of an even split", ""
            if self.points_margin:
                margin, by = f"{self.points_margin:.2g} points a deal", " by points"
            if self.verdict == "level":
                finding = f"they are level, to within {margin}"
            yield f"Decided{by}: {finding} (error rate {ERROR_RATE:.0%})."
            yield "Stopping early favours the winner's figures; to quote them, play a fixed number."


@dataclass(frozen=True)
class Standing:
    """One agent's place in a tournament.

    Attributes:
        rating: Its rating on the Elo scale.
        rating_ci: The 95% interval of that rating. Where the results set no limit, that end is
            infinite, and the rating only serves to order the agents.
        matches: The matches that it played, less those that a third agent forfeited.
        win_rate: The share of those that it won.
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
    def rating_text(self) -> str:
        """The rating as the reports show it, which may be only a bound."""
        return describe_rating(self.rating, self.rating_ci)[0]

    @property
    def interval_text(self) -> str:
        """The interval as the reports show it."""
        low, high = self.rating_ci
        if not self.matches:
            return "unrated"
        return describe_rating(self.rating, self.rating_ci)[1] if low < high else "anchor"


@dataclass(frozen=True)
class TableResult:
    matches: int
    truncated: int
    agents: list[AgentScore]
    pace: Pace | None = None


@dataclass(frozen=True, kw_only=True)
class TournamentResult(Result):
    """What `tournament` found. It prints as tables, and has all the attributes of a `Result`.

    Attributes:
        anchor: The agent that is rated 0. If it is None, the mean rating is 0.
        agents: The rated agents, strongest first.
        cross_table: For each two agents, in that order, the first one's share of the matches that
            either won. It is None where neither won any.
        cycles: Groups of three agents of which each is significantly ahead of the next.
        tables: For each table, its `matches`, `truncated`, `pace` and the scores of its `agents`.
        budget: The budget of matches, if the tables were chosen as the results came in.
        nash: Each agent's weight in the [equilibrium][rummy_agents.arena.equilibrium] of the
            cross-table. It is None unless the tables have two sides.
        nash_ci: The 95% interval of each weight. It is None for a budget, and for over 64 agents.
        against_nash: Each agent's share of the wins against that equilibrium. None is above a half.
        against_nash_ci: The 95% interval of each such share, where the weights have one.
        left_out: The `name` of each item that was not entered, and the `reason`.
        retired: The `name`, `forfeits` and first `reason` of each retired bot. None of their
            matches count.
        report: The path of `report.html`, if it was written.
    """

    anchor: str | None
    agents: list[Standing]
    cross_table: list[list[float | None]]
    cycles: list[list[str]]
    tables: list[TableResult]
    budget: int | None = None
    nash: dict[str, float] | None = None
    nash_ci: dict[str, Interval] | None = None
    against_nash: dict[str, float] | None = None
    against_nash_ci: dict[str, Interval] | None = None
    left_out: list[LeftOut] = field(default_factory=list)
    retired: list[Retirement] = field(default_factory=list)
    report: Path | None = field(default=None, compare=False)
    folder: Path | None = field(default=None, compare=False)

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
        plain = dataclasses.asdict(dataclasses.replace(self, cross_table=[]))
        del plain["report"], plain["folder"]
        for agent in plain["agents"]:
            agent["rating_ci"] = as_json(agent["rating_ci"])
        plain["cross_table"] = list(map(list, self.cross_table))
        return {"format": FORMAT, "version": VERSION, "verdict": self.verdict} | plain

    def _findings(self) -> Iterator[str | Table]:
        ratings, shares = [], []
        for place, (one, row) in enumerate(zip(self.agents, self.cross_table, strict=True), 1):
            figures = one.rating_text, one.interval_text, f"{one.win_rate:.1%}"
            ratings.append([f"{place}. {one.name}", *figures])
            if len(row) <= _WIDEST_CROSS_TABLE:
                shares.append([str(place), *("" if won is None else f"{won:.0%}" for won in row)])
        if self.matches:
            yield Table(("agent", "rating", "95% interval", "wins"), ratings)
        if self.matches and shares:
            yield Table(("wins against", *(place for place, *_ in shares)), shares)
        yield self.verdict
        if self.nash:
            played = (f"{name} {weight:.0%}" for name, weight in self.nash.items() if weight)
            yield f"The mixture that no entrant beats: {', '.join(played)}."
        for cycle in self.cycles:
            yield f"Cycle: {' beats '.join([*cycle, cycle[0]])}"

    def _parts(self) -> Iterator[str | Table]:
        yield from super()._parts()
        yield from map(str, self.retired)
        if self.left_out:
            yield "Left out:"
            yield from (f"  {one.name}: {one.reason}" for one in self.left_out)
