"""From what was clicked to the engine's moves."""

from collections.abc import Sequence

from pydantic import BaseModel

from rummy_app.web.responses import Refusal
from rummy_env import Game, IllegalMove, Move, lay_off_ways, meld_reached, meld_ways
from rummy_env.inputs import integer


class Turn(BaseModel):
    turn: int  # the number of moves that the page has seen


class Gesture(Turn):
    """A `move` in notation; or `cards`, laid as a new meld or `onto` the meld of that number."""

    move: str | None = None
    cards: list[str] = []
    onto: int | None = None
    way: int | None = None  # which of the `ways` is meant, once the page has asked


def moves_of(gesture: Gesture, game: Game) -> Sequence[Move | str]:
    if gesture.move is not None:
        return [gesture.move]
    if gesture.onto is None:
        ways = meld_ways(game, gesture.cards)
    else:
        melds = game.view(game.to_move).melds
        onto = integer("onto", gesture.onto, 0, len(melds) - 1)
        ways = lay_off_ways(game, melds[onto], gesture.cards)
    if gesture.way is None and len(ways) > 1:
        question = "say which card each joker stands for, or which end an ace goes on"
        raise Refusal(question, ways=list(ways))
    way = integer("way", gesture.way or 0, 0, len(ways) - 1)
    moves = list(ways.values())[way]
    trial = game.copy()
    if gesture.onto is None:
        newest = len(game.view(game.to_move).melds)
        trial.play(moves[0])
        _check_landing(trial, moves[1:], newest)
    else:
        _check_landing(trial, moves, gesture.onto)
    return moves


def _check_landing(trial: Game, lay_offs: Sequence[Move], meant: int) -> None:
    """Of two melds that take a card alike, the older gets it. That shows only if they differ."""
    for move in lay_offs:
        view = trial.view(trial.to_move)
        reached = meld_reached(view, move)
        if view.melds[reached] != view.melds[meant]:
            older = " ".join(view.melds[reached])
            raise IllegalMove(
                f"{move.cards[0]} also fits {older}, and the older meld gets it: lay it there"
            )
        trial.play(move)
        meant = reached
