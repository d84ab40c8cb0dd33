"""From what was clicked to the engine's moves."""

from collections.abc import Sequence

from pydantic import BaseModel

from rummy_env import (
    Game,
    IllegalMove,
    Meld,
    Move,
    Ways,
    lay_off_ways,
    meld_reached,
    meld_ways,
    parse_cards,
)
from rummy_env.inputs import integer


class Turn(BaseModel):
    turn: int  # the number of moves that the page has seen


class Gesture(Turn):
    """A `move` in notation; or `cards`, laid as a new meld or `onto` the meld of that number."""

    move: str | None = None
    cards: list[str] = []
    onto: int | None = None
    way: int | None = None  # which of the `ways` is meant, once the page has asked


class SeveralWays(IllegalMove):
    def __init__(self, ways: Ways) -> None:
        super().__init__("say which card each joker stands for, or which end an ace goes on")
        self.melds = list(ways)


def moves_of(gesture: Gesture, game: Game) -> Sequence[Move | str]:
    if gesture.move is not None:
        return [gesture.move]
    cards, melds = parse_cards(gesture.cards), game.view(game.to_move).melds
    onto = None if gesture.onto is None else integer("onto", gesture.onto, 0, len(melds) - 1)
    ways = meld_ways(game, cards) if onto is None else lay_off_ways(game, melds[onto], cards)
    if gesture.way is None and len(ways) > 1:
        raise SeveralWays(ways)
    moves = list(ways.values())[integer("way", gesture.way or 0, 0, len(ways) - 1)]
    if onto is not None:
        _check_landing(game.copy(), moves, onto)
    return moves


def _check_landing(trial: Game, lay_offs: Sequence[Move], meant: int) -> None:
    """Of two melds that take a card alike, the older gets it. That shows only if they differ."""
    for move in lay_offs:
        view = trial.view(trial.to_move)
        reached = meld_reached(view, move)
        if view.melds[reached] != view.melds[meant]:
            raise IllegalMove(_goes_elsewhere(move, view.melds[reached]))
        trial.play(move)
        meant = reached


def _goes_elsewhere(lay_off: Move, older: Meld) -> str:
    return (
        f"{lay_off.cards[0]} also fits {' '.join(older)}, and the older meld gets it: lay it there"
    )
