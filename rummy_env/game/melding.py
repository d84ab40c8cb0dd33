"""A meld of any length, as the engine's small moves. The engine judges each of them."""

from collections.abc import Sequence

from rummy_env.engine.actions import SET
from rummy_env.errors import IllegalMove, InputError
from rummy_env.game.game import Game
from rummy_env.game.notation import Card, Move, meld_cards, parse_cards
from rummy_env.game.positions import identify_meld
from rummy_env.game.rules import Rules
from rummy_env.game.view import View

Meld = tuple[Card, ...]


def _arranged(cards: Sequence[Card], rules: Rules) -> tuple[int, Meld] | None:
    """The kind of meld that the cards make, and their order in it."""
    for order in (cards, sorted(cards, key=lambda card: card.rank != "A")):  # high ace, low ace
        try:
            kind, first = identify_meld(list(order), rules)
        except InputError:
            continue
        return kind, meld_cards(kind, first, len(cards))
    return None


def lay_off_move(meld: Meld, card: Card, rules: Rules) -> Move | None:
    """The move that puts `card` on this meld, if it fits."""
    kind, grown = _arranged([*meld, card], rules) or (None, ())
    if kind == SET:
        return Move(f"layoff {card} set")
    if meld in (grown[:-1], grown[1:]):
        return Move(f"layoff {card} {'high' if grown[:-1] == meld else 'low'}")
    return None


def meld_moves(table: Game | View, cards: str | Sequence[str]) -> list[Move]:
    """The moves by which the seat to move lays a meld of any length; else IllegalMove.

    >>> game = Game.from_position({"hands": ["4H 5H 6H 7H KC", 5], "phase": "play"})
    >>> meld_moves(game.view(0), "4H 5H 6H 7H")
    [Move('meld 4H 5H 6H'), Move('layoff 7H high')]
    """
    trial, cards = _trial(table), parse_cards(cards)
    if len(cards) < 3:
        raise IllegalMove("a meld needs at least three cards")
    if len(cards) == 3:
        trial.play(only := Move(f"meld {' '.join(cards)}"))
        return [only]
    arranged = _arranged(cards, trial.rules)
    if arranged is None:
        raise IllegalMove(f"{' '.join(cards)} is neither one set nor one run")
    meld, owed = arranged[1], trial.view(trial.to_move).owed
    start = min(meld.index(owed), len(meld) - 3) if owed in meld else 0  # what is owed comes first
    trial.play(first := Move(f"meld {' '.join(meld[start : start + 3])}"))
    return [first, *lay_off_moves(trial, first.cards, meld[:start] + meld[start + 3 :])]


def lay_off_moves(
    table: Game | View, meld: str | Sequence[str], cards: str | Sequence[str]
) -> list[Move]:
    """The moves by which the seat to move adds all the cards to one meld; else IllegalMove."""
    trial, moves, meld, cards = _trial(table), [], tuple(parse_cards(meld)), parse_cards(cards)
    while cards:
        fitting = [move for card in cards if (move := lay_off_move(meld, card, trial.rules))]
        if not fitting:
            raise IllegalMove(f"{cards[0]} does not fit on {' '.join(meld)}")
        move = max(fitting, key=trial.legal_moves().__contains__)
        trial.play(move)
        moves.append(move)
        (card,) = move.cards
        cards.remove(card)
        meld = (card, *meld) if move.place == "low" else (*meld, card)
    return moves


def _trial(table: Game | View) -> Game:
    """A game to try moves in."""
    if isinstance(table, Game):
        return table.copy()
    if table.seat != table.to_move:
        raise IllegalMove(f"seat {table.seat} is not to move")
    return Game.from_view(table, seed=0)
