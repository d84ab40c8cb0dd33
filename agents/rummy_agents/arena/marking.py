"""Marking an agent on puzzles."""

import dataclasses
import functools
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.statistics.intervals import Interval, ratio_interval, win_rate_interval
from rummy_agents.endings.finding import DIFFICULTIES, KINDS
from rummy_agents.endings.turns import leads_after_a_turn
from rummy_agents.progress import progress_bar
from rummy_agents.sandbox.limits import SECONDS_PER_MOVE, Limits
from rummy_agents.sandbox.players import Player
from rummy_agents.tables import Printable, Table
from rummy_agents.text import TextAgent, read_puzzles
from rummy_agents.text.puzzles import Puzzle, game_of, points_lost
from rummy_env import InputError
from rummy_env.agent import Agent
from rummy_env.compiled import Array
from rummy_env.inputs import PathLike, error_context

_AT_ONCE = 256
_SECONDS_FOR_RETRIES = 300  # of a service, which are off the clock


@dataclass(frozen=True)
class Marks:
    """How an agent did on some puzzles.

    Attributes:
        solved: The share in which it played a best turn.
        legal: The share in which it played a whole legal turn.
        points_lost: The mean by which its legal turns fell short of the best, if it had any.
    """

    puzzles: int
    solved: float
    solved_ci: Interval
    legal: float
    points_lost: float | None
    points_lost_ci: Interval | None

    @classmethod
    def of(cls, losses: Array) -> "Marks":
        """From the points lost in each puzzle, which are NaN where there was no legal turn."""
        solved, legal = (losses <= 0).astype(float), losses[~np.isnan(losses)]
        mean = float(legal.mean()) if len(legal) else None
        spread = ratio_interval(legal, np.ones(len(legal)))
        interval = win_rate_interval(solved, 1)
        spread = spread and (max(spread[0], 0), spread[1])
        return cls(
            len(losses), float(solved.mean()), interval, len(legal) / len(losses), mean, spread
        )

    def cells(self) -> tuple[str, ...]:
        """Its figures as text."""
        lost = "" if self.points_lost is None else f"{self.points_lost:.1f}"
        if self.points_lost_ci:
            lost += " ({:.1f} to {:.1f})".format(*self.points_lost_ci)
        solved = "{:.1%} ({:.1%} to {:.1%})".format(self.solved, *self.solved_ci)
        return f"{self.puzzles:,}", solved, f"{self.legal:.1%}", lost


@dataclass(frozen=True)
class PuzzleResult(Printable):
    """What `mark_puzzles` found. It prints as a table.

    Attributes:
        kinds: The `Marks` for each kind of puzzle.
        difficulties: For each kind, the `Marks` at each difficulty.
    """

    agent: str
    kinds: dict[str, Marks]
    difficulties: dict[str, dict[str, Marks]]

    def to_dict(self) -> dict[str, Any]:
        """What `rummy puzzles --json` prints."""
        return dataclasses.asdict(self)

    def _parts(self) -> Iterator[str | Table]:
        yield f"{self.agent}, with 95% intervals:"
        rows = []
        for kind, marks in self.kinds.items():
            rows.append((kind, *marks.cells()))
            rows += [(f"  {name}", *one.cells()) for name, one in self.difficulties[kind].items()]
        yield Table(("kind", "puzzles", "solved", "legal", "points lost by a legal turn"), rows)


def mark_puzzles(
    agent: Any,
    puzzles: PathLike | Sequence[Puzzle],
    *,
    seconds_per_move: float = SECONDS_PER_MOVE,
    progress: bool = False,
) -> PuzzleResult:
    """Let an agent play each puzzle's turn.

    A `TextAgent` is given each prompt once. Any other agent plays from its own view, and so does
    not see the open cards of an `open-ending`.

    Args:
        agent: A name, a path, a function or an object.
        puzzles: A file of them, or what `make_puzzles` gives.
    """
    rows = read_puzzles(puzzles) if isinstance(puzzles, str | os.PathLike) else list(puzzles)
    if len({row["rules"] for row in rows}) != 1:
        raise InputError("give at least one puzzle, and all under the same rules")
    for number, row in enumerate(rows, start=1):
        with error_context(f"puzzle {number}"):
            rules = game_of(row).rules
    entrant, limits, parts = Entrant.of(agent), Limits(seconds_per_move), []
    entrant.check(rules, limits)
    with (
        closing(entrant.player(0, 0, limits)) as player,
        progress_bar(len(rows), progress, "puzzles") as advance,
    ):
        for first in range(0, len(rows), _AT_ONCE):
            parts.append(losses_of(player, rows[first : first + _AT_ONCE], seconds_per_move))
            advance(len(parts[-1]))
    losses = np.concatenate(parts)
    kinds, levels = (np.array([row[key] for row in rows]) for key in ("kind", "difficulty"))
    by_kind = {kind: kinds == kind for kind in KINDS if kind in kinds}
    return PuzzleResult(
        entrant.name,
        {kind: Marks.of(losses[own]) for kind, own in by_kind.items()},
        {
            kind: {
                d: Marks.of(losses[own & (levels == d)]) for d in DIFFICULTIES if d in levels[own]
            }
            for kind, own in by_kind.items()
        },
    )


def losses_of(player: Player, puzzles: Sequence[Puzzle], seconds_per_move: float) -> Array:
    ask = functools.partial(_answers_of, prompts=[puzzle["prompt"] for puzzle in puzzles])
    if answers := player.apply(ask, seconds_per_move * len(puzzles) + _SECONDS_FOR_RETRIES):
        return np.array(list(map(points_lost, answers, puzzles)), float)
    games = list(map(game_of, puzzles))
    leads = leads_after_a_turn(games, lambda views, keys: player.try_to_ask(views, keys)[0])
    return np.array([puzzle["best"] for puzzle in puzzles]) - leads


def _answers_of(agent: Agent, prompts: list[str]) -> list[str]:
    bot = getattr(agent, "bot", None)
    return bot._each(bot.answer, prompts) if isinstance(bot, TextAgent) else []
