"""Adding up matches: a few numbers for each block, from which every statistic follows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rummy_agents.arena.play.blocks import COUNTS, Played
from rummy_agents.arena.statistics.intervals import Interval, ratio_interval, win_rate_interval
from rummy_agents.arena.statistics.pace import Pace, count_turns, pace_of
from rummy_env import ENDINGS
from rummy_env.compiled import NOBODY, Array

_HOW = ("with a player out", "at the end of the stock", "in stalemate", "at the turn cap")
HOW_IT_ENDED = dict(zip(ENDINGS, _HOW, strict=True))


@dataclass(frozen=True)
class Style:
    """How an agent plays."""

    take_rate: float  # the share of its turns that begin with a take
    cards_per_take: float
    out_rate: float  # the share of deals in which it goes out
    caught_with: float  # points in hand at the end of a deal
    ms_per_move: float | None  # the only figure that differs from run to run

    @classmethod
    def of(cls, counts: Array, deals: int) -> "Style":
        count = dict(zip(COUNTS, counts.tolist(), strict=True))
        return cls(
            count["takes"] / max(count["turns"], 1),
            count["cards_taken"] / max(count["takes"], 1),
            count["outs"] / max(deals, 1),
            count["caught_with"] / max(deals, 1),
            1000 * count["seconds"] / count["moves"] if count["moves"] else None,
        )


@dataclass(frozen=True)
class AgentScore:
    """How one agent fared at one table.

    Attributes:
        name: The agent's name.
        wins: The matches that it won.
        win_rate: Its share of the matches. Those that a third agent forfeited are left out.
        win_rate_ci: The 95% interval of that share.
        points_per_deal: Its score in a deal less the others' mean.
        points_per_deal_ci: The 95% interval of that lead, or None if the blocks show no spread.
        forfeits: The matches that it forfeited.
    """

    HEADINGS: ClassVar = ("wins", "95% interval", "points a deal")

    name: str
    wins: int
    win_rate: float
    win_rate_ci: Interval
    points_per_deal: float
    points_per_deal_ci: Interval | None
    forfeits: int

    def cells(self) -> tuple[str, str, str]:
        """Its figures as text, for a table with the `HEADINGS`."""
        low, high = self.win_rate_ci
        points = f"{self.points_per_deal:+.1f}"
        if spread := self.points_per_deal_ci:
            points += f" ± {(spread[1] - spread[0]) / 2:.1f}"
        return f"{self.win_rate:.1%}", f"{low:.1%} to {high:.1%}", points


def illegal_rates(tables: Iterable[tuple[Sequence[str], "Scores"]]) -> dict[str, float]:
    """For each text agent at these tables, the share of its answers that held no legal move."""
    sums: dict[str, Array] = {}
    for names, scores in tables:
        for name, counts in zip(names, scores.answers, strict=True):
            sums[name] = sums.get(name, 0) + counts
    return {name: float(bad / answers) for name, (answers, bad) in sums.items() if answers}


def describe_endings(endings: dict[str, int]) -> str:
    """Say in a sentence how deals ended.

    Args:
        endings: The number of deals for each of `rummy_env.ENDINGS`.
    """
    parts = [f"{endings[name]:,} {how}" for name, how in HOW_IT_ENDED.items() if endings[name]]
    return f"Deals ended: {', '.join(parts) or 'none'}."


class Scores:
    """The running results of one line-up. The order in which blocks arrive changes nothing.

    Args:
        players: How many agents are in the line-up.
        blocks: How many blocks there is room for.
        first_block: The number of the first of them.

    Attributes:
        wins: The matches that each agent won in each block, as `[blocks, agents]`.
        truncated: How many matches were cut off at `max_deals`.
    """

    def __init__(self, players: int, blocks: int, first_block: int = 0) -> None:
        self.players, self._first_block = players, first_block
        self.wins = np.zeros((blocks, players), np.int8)
        self.totals = np.zeros((blocks, players), np.int32)
        self.deals = np.zeros(blocks, np.int32)
        self.played = np.zeros(blocks, bool)
        self.counts = np.zeros((players, len(COUNTS)))
        self.forfeited = np.zeros((blocks, players), np.int8)
        self.answers = np.zeros((players, 2), np.int64)  # of text agents: all, and illegal
        self.truncated = 0
        self.pace_counts = np.zeros(3, np.int64)  # deals, turns and idle turns, without forfeits
        self.endings = np.zeros(len(ENDINGS), np.int64)

    def add(self, matches: Iterable[Played]) -> None:
        for match in matches:
            block = match.block - self._first_block
            self.played[block] = True
            self.deals[block] += match.deals
            self.totals[block] += match.counts[:, COUNTS.index("total")].astype(np.int32)
            self.counts += match.counts
            self.endings += match.endings
            if match.answers is not None:
                self.answers += match.answers
            if match.forfeiter == NOBODY:
                self.pace_counts += (match.deals, *count_turns(match.actions))
            else:
                self.forfeited[block, match.forfeiter] += 1
            if match.winner != NOBODY:
                self.wins[block, match.winner] += 1
            elif match.forfeiter == NOBODY:
                self.truncated += 1

    def merge(self, other: "Scores") -> None:
        """Add the results of other blocks of the same line-up.

        Args:
            other: What `head_to_head` gave for another `part` of the same blocks.
        """
        for name in vars(self).keys() - {"players", "_first_block"}:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def endings_by_name(self) -> dict[str, int]:
        """How many deals ended in each way."""
        return dict(zip(ENDINGS, self.endings.tolist(), strict=True))

    @property
    def pace(self) -> Pace | None:
        """How quickly the deals went, or None if every match was forfeited."""
        return pace_of(*self.pace_counts.tolist())

    @property
    def matches(self) -> int:
        """How many matches were played."""
        return int(self.played.sum()) * self.players

    @property
    def forfeits(self) -> Array:
        return self.forfeited.sum(axis=0, dtype=np.int64)

    @property
    def unwon_forfeits(self) -> Array | None:
        """`[blocks, places]`: the forfeits that are nobody's win, if there are any."""
        return self.forfeited if self.players > 2 and self.forfeited.any() else None

    def matches_of(self, agent: int) -> Array:
        """In each block, those that count for an agent: not the ones that a third party spoilt."""
        matches = np.full(len(self.played), self.players)
        if (forfeits := self.unwon_forfeits) is not None:
            matches -= forfeits.sum(axis=1) - forfeits[:, agent]
        return matches[self.played]

    def of_agent(self, agent: int, name: str) -> AgentScore:
        """One agent's figures, with their intervals.

        Args:
            agent: Its place in the line-up.
            name: The name to give it.
        """
        wins, matches = self.wins[self.played, agent].astype(float), self.matches_of(agent)
        totals, deals = self.totals[self.played].astype(float), self.deals[self.played]
        leads = (totals[:, agent] * self.players - totals.sum(axis=1)) / (self.players - 1)
        return AgentScore(
            name,
            int(wins.sum()),
            float(wins.sum()) / max(int(matches.sum()), 1),
            win_rate_interval(wins, matches),
            float(leads.sum()) / max(int(deals.sum()), 1),
            ratio_interval(leads, deals),
            int(self.forfeits[agent]),
        )
