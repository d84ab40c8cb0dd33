"""Adding up matches: a few numbers for each block, from which every statistic follows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rummy_agents.arena.play.blocks import COUNTS, Played
from rummy_agents.arena.statistics.intervals import Interval, ratio_interval, win_rate_interval
from rummy_env import ENDINGS, Move
from rummy_env.compiled import DISCARD, JOKER, NOBODY, PASS, Array, action_of

_HOW = ("with a player out", "at the end of the stock", "in stalemate", "at the turn cap")
HOW_IT_ENDED = dict(zip(ENDINGS, _HOW, strict=True))
_TAKE_THE_TOP = int(Move("take 1"))
_FIRST_DISCARD, _LAST_DISCARD = action_of(DISCARD, 0), action_of(DISCARD, JOKER)


def _count_turns(actions: Array) -> tuple[int, int]:
    """The turns of a match, and the idle ones among them."""
    # A take that is followed at once by a discard was free and tabled nothing.
    after_top = actions[1:][actions[:-1] == _TAKE_THE_TOP]
    is_idle = (after_top >= _FIRST_DISCARD) & (after_top <= _LAST_DISCARD)
    return int(np.count_nonzero(actions < PASS)), int(np.count_nonzero(is_idle))


@dataclass(frozen=True)
class Pace:
    """How quickly the deals went, without forfeited matches. Stalling shows here, not in wins.

    Attributes:
        idle_share: The share of turns that took the free top card and tabled nothing.
    """

    HEADINGS: ClassVar = ("turns a deal", "idle turns")

    turns_per_deal: float
    idle_share: float

    def cells(self) -> tuple[str, str]:
        """Its figures as text, for a table with the `HEADINGS`."""
        return f"{self.turns_per_deal:.1f}", f"{self.idle_share:.1%}"

    def __str__(self) -> str:
        return "{} turns a deal, of which {} were idle".format(*self.cells())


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
        win_rate: Its share of the matches. Those that a third agent forfeited are left out.
        win_rate_ci: The 95% interval of that share.
        points_per_deal: Its score in a deal less its rivals' mean.
        points_per_deal_ci: The 95% interval of that lead, or None if the blocks show no spread.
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


def describe_endings(endings: dict[str, int]) -> str:
    """Say in a sentence how deals ended, from their number for each of `rummy_env.ENDINGS`."""
    parts = [f"{endings[name]:,} {how}" for name, how in HOW_IT_ENDED.items() if endings[name]]
    return f"Deals ended: {', '.join(parts) or 'none'}."


class Scores:
    """The running results of one line-up. The order in which blocks arrive changes nothing.

    Args:
        players: How many agents are in the line-up.
        blocks: How many blocks there is room for.
        first_block: The number of the first of them.
        sides: How many sides they form, if each agent plays one seat of a partnership.

    Attributes:
        wins: The matches that each agent won in each block, as `[blocks, agents]`.
        truncated: How many matches were cut off at `max_deals`.
    """

    def __init__(
        self, players: int, blocks: int, first_block: int = 0, sides: int | None = None
    ) -> None:
        self.players, self._first_block, self._sides = players, first_block, sides or players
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
        """Count whole blocks of matches that the arena has played."""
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
                self.pace_counts += (match.deals, *_count_turns(match.actions))
            else:
                self.forfeited[block, match.forfeiter] += 1
            if match.winner != NOBODY:
                self.wins[block, self._side_of(match.winner)] += 1
            elif match.forfeiter == NOBODY:
                self.truncated += 1

    def grow_to(self, blocks: int) -> None:
        """Make room for more blocks."""
        for name in ("wins", "totals", "deals", "played", "forfeited"):
            by_block = getattr(self, name)
            more = np.zeros((blocks - len(by_block), *by_block.shape[1:]), by_block.dtype)
            setattr(self, name, np.concatenate([by_block, more]))

    def _side_of(self, agent: int) -> slice:
        """The places of an agent and of any partner."""
        return slice(agent % self._sides, None, self._sides)

    def merge(self, other: "Scores") -> None:
        """Add what `head_to_head` gave for another `part` of the same blocks."""
        for name in vars(self).keys() - {"players", "_first_block", "_sides"}:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def endings_by_name(self) -> dict[str, int]:
        """How many deals ended in each way."""
        return dict(zip(ENDINGS, self.endings.tolist(), strict=True))

    @property
    def pace(self) -> Pace | None:
        """How quickly the deals went, or None if every match was forfeited."""
        deals, turns, idle_turns = self.pace_counts.tolist()
        return Pace(turns / deals, idle_turns / turns) if turns else None

    @property
    def matches(self) -> int:
        """How many matches were played."""
        return int(self.played.sum()) * self.players

    @property
    def forfeits(self) -> Array:
        """How many matches each agent has forfeited."""
        return self.forfeited.sum(axis=0, dtype=np.int64)

    @property
    def unwon_forfeits(self) -> Array | None:
        """`[blocks, places]`: the forfeits that are nobody's win, if there are any."""
        return self.forfeited if self._sides > 2 and self.forfeited.any() else None

    def matches_of(self, agent: int) -> Array:
        """In each block, those that count for an agent: not the ones that a third party spoilt."""
        matches = np.full(len(self.played), self.players)
        if (forfeits := self.unwon_forfeits) is not None:
            matches -= forfeits.sum(axis=1) - forfeits[:, self._side_of(agent)].sum(axis=1)
        return matches[self.played]

    def of_agent(self, agent: int, name: str) -> AgentScore:
        """The figures of the agent in that place of the line-up, with their intervals."""
        wins, matches = self.wins[self.played, agent].astype(float), self.matches_of(agent)
        totals, deals = self.totals[self.played].astype(float), self.deals[self.played]
        rivals = np.delete(totals, self._side_of(agent), axis=1)
        leads = totals[:, agent] - rivals.mean(axis=1)
        return AgentScore(
            name,
            int(wins.sum()),
            float(wins.sum()) / max(int(matches.sum()), 1),
            win_rate_interval(wins, matches),
            float(leads.sum()) / max(int(deals.sum()), 1),
            ratio_interval(leads, deals),
            int(self.forfeits[agent]),
        )
