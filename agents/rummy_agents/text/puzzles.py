"""Puzzles with proven answers, and their reward."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rummy_agents.endings.finding import DIFFICULTIES, KINDS, RULES, endings
from rummy_agents.endings.turns import leads_for
from rummy_agents.text.answers import offers_several, read_moves
from rummy_agents.text.conversation import play_turn
from rummy_agents.text.prompts import puzzle_for
from rummy_env import Game, IllegalMove, InputError
from rummy_env.errors import quoted
from rummy_env.formats import puzzles
from rummy_env.inputs import (
    PathLike,
    checked_seed,
    choice,
    error_context,
    integer,
    parse_json,
    read_text,
    write_atomically,
)
from rummy_env.sim import GameArray

Puzzle = dict[str, Any]
MAX_PUZZLES = 100_000
_MAX_FILE_BYTES = 1 << 30
_FOR_A_LEGAL_TURN, _POINTS_THAT_HALVE_IT = 0.5, 10


def make_puzzles(count: int, seed: int | None = 0, kind: str | None = None) -> Iterator[Puzzle]:
    """Puzzles of one kind, or of each in turn. A larger `count` begins with the same ones.

    Each has its `kind`, `difficulty`, `rules`, `position` and `prompt`, the `best` lead in the
    deal, and as its `solution` the moves of one turn that reaches that.
    """
    count, seed = integer("count", count, 1, MAX_PUZZLES), checked_seed(seed)
    kinds = KINDS if kind is None else [choice("kind", kind, KINDS)]
    supplies = itertools.cycle([(one, endings(one, seed)) for one in kinds])
    for one, supply in itertools.islice(supplies, count):
        ending = next(supply)
        prompt = puzzle_for(Game.from_position(ending.position, RULES))
        yield {"kind": one, "rules": RULES, "prompt": prompt} | ending._asdict() | puzzles.MARKER


def write_puzzles(path: PathLike, rows: Iterable[Puzzle]) -> None:
    """Write puzzles to a new file, as JSON Lines."""
    with error_context(path):
        if Path(path).exists():
            raise InputError("it exists already: choose another name, or delete it")
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    with error_context(path):
        write_atomically(Path(path), lines.encode())


def read_puzzles(path: PathLike) -> list[Puzzle]:
    """The puzzles of a file of up to 1 GB."""
    rows = []
    with error_context(path):
        for number, line in enumerate(read_text(path, _MAX_FILE_BYTES).splitlines(), start=1):
            if line := line.strip().lstrip("\ufeff"):  # joined files have marks within
                with error_context(f"line {number}"):
                    row = puzzles.stored_puzzle(parse_json(line))
                    row["kind"] = choice("kind", row["kind"], KINDS)
                    row["difficulty"] = choice("difficulty", row["difficulty"], DIFFICULTIES)
                    rows.append(row)
        if not rows:
            raise InputError(
                "it holds no puzzle: make some with rummy puzzles --count N --out FILE"
            )
    return rows


def game_of(puzzle: Mapping[str, Any]) -> Game:
    game = Game.from_position(puzzle["position"], puzzle["rules"])
    if game.rules.players != 2 or game.over:
        raise InputError("a puzzle is a position of a two-player deal that is under way")
    return game


def points_lost(answer: str, puzzle: Mapping[str, Any]) -> int | None:
    """How far an answer's turn falls short of the best, or None if it gives no whole legal turn."""
    if not (moves := read_moves(answer)) or offers_several(answer):
        return None
    game = game_of(puzzle)
    mover = game.to_move
    try:
        is_whole = play_turn(game, moves)
    except IllegalMove:
        return None
    return int(puzzle["best"] - leads_for(mover, GameArray.of([game]))[0]) if is_whole else None


def puzzle_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """A reward function for TRL: 1 for a best turn, and 0 for anything but one whole legal turn.

    Any other legal turn earns under a half: a quarter if it loses 10 points, a sixth if 20.

    Args:
        completions: Each is a string, or a list of chat messages whose last is the answer.
        **columns: For each column of the puzzles, a list with a value for each completion. It
            needs `rules`, `position` and `best`.
    """
    needed = {name: columns.get(name) for name in ("rules", "position", "best")}
    if any(column is None or len(column) != len(completions) for column in needed.values()):
        raise InputError(
            "give the puzzles' rules, position and best, as lists like the completions"
        )
    rewards = []
    for at, completion in enumerate(completions):
        lost = points_lost(_text_of(completion), {name: columns[name][at] for name in needed})
        share = _FOR_A_LEGAL_TURN / (1 + lost / _POINTS_THAT_HALVE_IT) if lost and lost > 0 else 1.0
        rewards.append(0.0 if lost is None else share)
    return rewards


def _text_of(completion: Any) -> str:
    if isinstance(completion, str):
        return completion
    try:
        content = (completion[-1].get("content") if completion else "") or ""
        return (
            content if isinstance(content, str) else "".join(one.get("text", "") for one in content)
        )
    except (AttributeError, LookupError, TypeError):
        raise InputError(
            f"a completion must be a string or a list of messages, not {quoted(completion)}"
        ) from None
