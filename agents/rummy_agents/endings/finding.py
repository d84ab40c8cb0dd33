"""An endless supply of endings that are worth asking about, from games between built-in agents."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.bots import BUILT_IN
from rummy_agents.endings.proofs import MOST_POSITIONS, prove
from rummy_agents.endings.turns import leads_after_a_turn, leads_for, side_by_side, still_in_turn
from rummy_env import Game, Move
from rummy_env.agent import Adapter
from rummy_env.compiled import DRAWING, PLAYING, Array
from rummy_env.sim import CALLER, Stepper, Task, sample_seeds

RULES = "classic"
KINDS = LAST_TURN, OPEN_ENDING = "last-turn", "open-ending"
DIFFICULTIES = ("easy", "medium", "hard")
_MOST_STOCK = 4
_SEVERAL_MOVES = 3
_MOST_LUCK = 1 / 8  # the chance that random moves find a best turn
_NEVER_SET = ("owed", "barred", "discarder")  # a column of nulls would trouble a loader


class _Source(NamedTuple):
    player: str
    deals_at_once: int
    most_positions: int
    little_luck: float  # about the median


# A network keeps its melds to the end, which makes rich last turns. Longer endings can be proved
# only with the small hands of a bot that tables at once.
_SOURCES = {
    LAST_TURN: _Source("level5", 256, MOST_POSITIONS, 0.002),
    OPEN_ENDING: _Source("greedy", 4096, MOST_POSITIONS // 4, 0.09),
}


class Ending(NamedTuple):
    position: dict[str, Any]
    best: int
    solution: list[str]
    difficulty: str


def endings(kind: str, seed: int) -> Iterator[Ending]:
    """At most one from each deal. The deals' seeds are hashes, so no two seeds share any."""
    source = _SOURCES[kind]
    player, stepper = BUILT_IN[source.player](), Stepper(Task(RULES, "deal"), source.deals_at_once)
    stepper.start(
        stepper.rows, sample_seeds(seed, len(KINDS), len(stepper.rows))[KINDS.index(kind)]
    )
    while True:
        if found := _provable_positions(stepper, player, kind):
            yield from _worth_asking([found[row] for row in sorted(found)], source)
        stepper.restart(stepper.rows)


def _provable_positions(stepper: Stepper, player: Any, kind: str) -> dict[int, dict[str, Any]]:
    """Play each deal until it ends, or has one."""
    found = {}
    while len(rows := stepper.rows_awaiting(CALLER)):
        stock, phase = stepper.games.seen["stock_size"][rows], stepper.games.seen["phase"][rows]
        if kind == LAST_TURN:
            has_just_drawn = stepper.games.records["tabled"][rows] == 0
            tried = rows[(stock == 0) & (phase == PLAYING) & has_just_drawn]
        else:
            tried = rows[(stock <= _MOST_STOCK) & (phase == DRAWING)]
        proofs = prove(stepper.games.records.take(tried), _SOURCES[kind].most_positions)
        taken = tried[proofs.proved & (proofs.luck <= _MOST_LUCK)]
        for row in taken.tolist():
            position = stepper.game(row).position()
            found[row] = {key: position[key] for key in position if key not in _NEVER_SET}
        stepper.halt(taken)
        if len(rows := stepper.rows_awaiting(CALLER)):
            stepper.play_agent(player, rows)
    return found


def _worth_asking(positions: list[dict[str, Any]], source: _Source) -> Iterator[Ending]:
    games = [Game.from_position(position, RULES) for position in positions]
    stepper = side_by_side(games)
    best = leads_for(stepper.games.seen["to_move"], stepper.games)
    fools_greedy = leads_after_a_turn(games, Adapter(BUILT_IN["greedy"]()).ask) < best
    takes_care = prove(stepper.games.records, MOST_POSITIONS).luck < source.little_luck
    for at, solution in enumerate(_best_turns(stepper)):
        if fools_greedy[at] or len(solution) >= _SEVERAL_MOVES:
            difficulty = DIFFICULTIES[int(fools_greedy[at]) + int(takes_care[at])]
            yield Ending(positions[at], int(best[at]), solution, difficulty)


def _best_turns(stepper: Stepper) -> list[list[str]]:
    rows, turns = stepper.rows, stepper.games.seen["turns"].copy()
    played: list[list[str]] = [[] for _ in rows]
    while len(rows):
        moves: Array = prove(stepper.games.records.take(rows), MOST_POSITIONS).moves
        for row, move in zip(rows, moves, strict=True):
            played[row].append(str(Move(move)))
        stepper.play(rows, np.ascontiguousarray(moves))
        rows = still_in_turn(stepper, rows, turns)
    return played
