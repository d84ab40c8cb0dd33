"""Counting how each seat played, by replaying finished games."""

import numpy as np

from rummy_env.engine.actions import DRAW, PASS
from rummy_env.engine.jit import kernel
from rummy_env.engine.moves import play
from rummy_env.engine.state import Array

TALLY = ("total", "moves", "turns", "takes", "cards_taken", "outs", "caught_with")
_TOTAL, _MOVES, _TURNS, _TAKES, _CARDS_TAKEN, _OUTS, _CAUGHT_WITH = range(len(TALLY))


def tally_games(starts: Array, actions: list[Array]) -> Array:
    """Counts of shape [games, seats, TALLY]. The records in `starts` are played on."""
    counts = np.zeros((len(starts), starts["seen"]["rules"]["players"][0], len(TALLY)), np.int64)
    for row, moves in enumerate(actions):
        _replay(starts[row : row + 1], moves, counts[row])
    return counts


@kernel
def _replay(games: Array, actions: Array, counts: Array) -> None:
    game = games[0]
    for number in range(len(actions)):
        action, mover = np.int64(actions[number]), game.seen.to_move
        play(game, action)  # type: ignore[arg-type]
        counts[mover, _MOVES] += 1
        if action < PASS:
            counts[mover, _TURNS] += 1
            counts[mover, _TAKES] += action != DRAW
            counts[mover, _CARDS_TAKEN] += action
        if game.deal_ended:
            for seat in range(len(counts)):
                counts[seat, _TOTAL] += game.deal_scores[seat]
                counts[seat, _CAUGHT_WITH] += game.caught_with[seat]
                counts[seat, _OUTS] += game.caught_with[seat] == 0
