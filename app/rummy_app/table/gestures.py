"""What a person does in one go, as the engine's small moves. The engine judges each of them."""

from collections.abc import Sequence

from rummy_env import Card, Game, IllegalMove, InputError, Move, Rules
from rummy_env.engine.actions import SET
from rummy_env.notation import meld_cards
from rummy_env.positions import identify_meld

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


def meld_moves(game: Game, cards: Sequence[Card]) -> list[Move]:
    """The moves that lay a meld of any length; else IllegalMove. The game is not changed."""
    if len(cards) < 3:
        raise IllegalMove("a meld needs at least three cards")
    if len(cards) == 3:
        return [Move(f"meld {' '.join(cards)}")]
    arranged = _arranged(cards, game.rules)
    if arranged is None:
        raise IllegalMove(f"{' '.join(cards)} is neither one set nor one run")
    meld, owed = arranged[1], game.view(game.to_move).owed
    start = min(meld.index(owed), len(meld) - 3) if owed in meld else 0  # what is owed comes first
    first = Move(f"meld {' '.join(meld[start : start + 3])}")
    trial = game.copy()
    trial.play(first)
    return [first, *lay_off_moves(trial, first.cards, meld[:start] + meld[start + 3 :])]


def lay_off_moves(game: Game, meld: Meld, cards: Sequence[Card]) -> list[Move]:
    """The moves that add all the cards to one meld; else IllegalMove. The game is not changed."""
    trial, moves, cards = game.copy(), [], list(cards)
    while cards:
        fitting = [move for card in cards if (move := lay_off_move(meld, card, game.rules))]
        if not fitting:
            raise IllegalMove(f"{cards[0]} does not fit on {' '.join(meld)}")
        move = max(fitting, key=trial.legal_moves().__contains__)
        trial.play(move)
        moves.append(move)
        (card,) = move.cards
        cards.remove(card)
        meld = (card, *meld) if str(move).endswith("low") else (*meld, card)
    return moves
