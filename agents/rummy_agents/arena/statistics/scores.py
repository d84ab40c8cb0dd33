"""Adding up matches: a few numbers for each block, from which every statistic follows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rummy_agents.arena.play.blocks import COUNTS, Played
from rummy_agents.arena.statistics.intervals import Interval, ratio_interval, win_rate_interval
from rummy_agents.arena.statistics.pace import Pace, TurnCounts
from rummy_env import ENDINGS
from rummy_env.compiled import NOBODY, Array

SCORE_HEADINGS = ("wins", "95% interval", "points a deal")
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
    """How one agent fared at one table, with 95% intervals."""

    name: str
    wins: int
    win_rate: float
    win_rate_ci: Interval
    points_per_deal: float  # its own score less the others' mean
    points_per_deal_ci: Interval | None
    forfeits: int

    def cells(self) -> tuple[str, str, str]:
        """Its figures under SCORE_HEADINGS."""
        (low, high), spread = self.win_rate_ci, self.points_per_deal_ci
        error = f" ± {(spread[1] - spread[0]) / 2:.1f}" if spread else ""
        return (
            f"{self.win_rate:.1%}",
            f"{low:.1%} to {high:.1%}",
            f"{self.points_per_deal:+.1f}{error}",
        )


def count_endings(*tables: "Scores") -> dict[str, int]:
    return dict(zip(ENDINGS, np.sum([t.endings for t in tables], axis=0).tolist(), strict=True))


def illegal_rates(tables: Iterable[tuple[Sequence[str], "Scores"]]) -> dict[str, float]:
    """For each text agent at these tables, the share of its answers that held no legal move."""
    sums: dict[str, Array] = {}
    for names, scores in tables:
        for name, counts in zip(names, scores.answers, strict=True):
            sums[name] = sums.get(name, 0) + counts
    return {name: float(bad / answers) for name, (answers, bad) in sums.items() if answers}


def describe_endings(endings: dict[str, int]) -> str:
    parts = (
        f"{endings[ending]:,} {how}" for ending, how in HOW_IT_ENDED.items() if endings[ending]
    )
    return f"Deals ended: {', '.join(parts) or 'none'}."


class Scores:
    """The running results of one line-up. The order in which blocks arrive changes nothing."""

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
        self.turn_counts = TurnCounts()  # of the matches that nobody forfeited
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
            if match.forfeiter != NOBODY:
                self._add_forfeit(block, match.forfeiter)
                continue
            self.turn_counts = self.turn_counts.plus(
                TurnCounts.of_match(match.deals, match.actions)
            )
            if match.winner == NOBODY:
                self.truncated += 1
            else:
                self.wins[block, match.winner] += 1

    def _add_forfeit(self, block: int, offender: int) -> None:
        """It is the offender's loss. Only a sole rival wins by it."""
        self.forfeited[block, offender] += 1
        if self.players == 2:
            self.wins[block, 1 - offender] += 1

    def merge(self, other: "Scores") -> None:
        """Add the results of other blocks of the same line-up."""
        for name in (
            "wins",
            "totals",
            "deals",
            "played",
            "counts",
            "forfeited",
            "answers",
            "truncated",
            "endings",
        ):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.turn_counts = self.turn_counts.plus(other.turn_counts)

    @property
    def pace(self) -> Pace | None:
        return Pace.of([self.turn_counts])

    @property
    def matches(self) -> int:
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
