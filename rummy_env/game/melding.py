"""A meld of any length, as the engine's small moves. The engine judges each of them."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rummy_env.engine.actions import SET
from rummy_env.errors import IllegalMove, InputError
from rummy_env.game.cards import JOKER, JOKER_AS, Card, Meld, parse_cards
from rummy_env.game.game import Game
from rummy_env.game.notation import Move
from rummy_env.game.positions import identify_meld
from rummy_env.game.rules import Rules
from rummy_env.game.view import View

Ways = dict[Meld, list[Move]]  # each meld that can result, and the moves that make it


def _arranged(cards: Sequence[Card], rules: Rules) -> tuple[int, Meld] | None:
    """The kind of meld that the cards make, and their order in it."""
    for order in (cards, sorted(cards, key=lambda card: card.rank != "A")):  # high ace, low ace
        with contextlib.suppress(InputError):
            kind, _, meld = identify_meld(list(order), rules)
            return kind, meld
    return None


def _lay_offs(meld: Meld, card: Card, rules: Rules) -> Iterator[Move]:
    """The moves that put `card` on this meld: two for an ace on a run from 2 to K."""
    for place, written in (("high", (*meld, card)), ("low", (card, *meld))):
        with contextlib.suppress(InputError):
            kind, _, grown = identify_meld(list(written), rules)
            if kind == SET or grown == written:
                yield Move(f"layoff {card} {'set' if kind == SET else place}")


def meld_reached(view: View, lay_off: Move) -> int:
    """The place in `view.melds` of the meld that a legal lay-off adds to."""
    trial = _trial(view)
    trial.play(lay_off)
    place = trial.played_deals[-1].history[-1].meld
    assert place is not None
    return place


def meld_moves(table: Game | View, cards: str | Sequence[str]) -> list[Move]:
    """The moves by which the seat to move lays a meld of any length.

    A joker need not name its card if only one is possible. If the meld cannot be laid,
    IllegalMove says why. `table` is a game, or the view of the seat to move.

    Examples:
        >>> game = Game.from_position({"hands": ["4H 5H 6H 7H KC", 5], "phase": "play"})
        >>> meld_moves(game.view(0), "4H 5H 6H 7H")
        [Move('meld 4H 5H 6H'), Move('layoff 7H high')]
    """
    return _only(meld_ways(table, cards))


def lay_off_moves(
    table: Game | View, meld: str | Sequence[str], cards: str | Sequence[str]
) -> list[Move]:
    """As `meld_moves`, for adding all the `cards` to a `meld` that is on the table."""
    return _only(lay_off_ways(table, meld, cards))


def meld_ways(table: Game | View, cards: str | Sequence[str]) -> Ways:
    """As `meld_moves`, but a dict from each meld that the jokers could make to its moves."""
    cards = parse_cards(cards)
    if len(cards) < 3:
        raise IllegalMove("a meld needs at least three cards")
    return _ways(_trial(table), (), cards, _lay_meld)


def lay_off_ways(table: Game | View, meld: str | Sequence[str], cards: str | Sequence[str]) -> Ways:
    """As `lay_off_moves`, but a dict from each meld that could result to its moves."""
    game, there, cards = _trial(table), tuple(parse_cards(meld)), parse_cards(cards)
    high, low = (
        _ways(game, there, cards, partial(_lay_off, meld=there, aces=end))
        for end in ("high", "low")
    )
    return high | low


def _only(ways: Ways) -> list[Move]:
    """An ace that fits at both ends is no question here: it goes high."""
    if len({tuple(sorted(meld)) for meld in ways}) > 1:
        choices = " or ".join(" ".join(meld) for meld in ways)
        raise IllegalMove(f"say which card each joker stands for: {choices}")
    return next(iter(ways.values()))


def _ways(
    game: Game, there: Meld, cards: list[Card], lay: Callable[..., tuple[Meld, list[Move]]]
) -> Ways:
    ways: Ways = {}
    refusal = IllegalMove(f"{' '.join([*there, *cards])} is neither one set nor one run")
    for named in _namings(there, cards, game.rules):
        try:
            meld, moves = lay(game.copy(), cards=named)
            ways.setdefault(meld, moves)
        except IllegalMove as error:
            refusal = error
    if not ways:
        raise refusal
    return ways


def _namings(there: Meld, cards: list[Card], rules: Rules) -> Iterator[list[Card]]:
    """The cards with their jokers named, in each way that makes one meld with those `there`."""
    fixed = [card for card in cards if card != JOKER]
    if len(fixed) == len(cards):
        yield cards
        return
    if len(cards) - len(fixed) > rules.jokers:
        raise IllegalMove(f"these rules have {rules.jokers or 'no'} jokers")
    for first in [*there, *fixed][:1]:
        suit = [card for card in JOKER_AS if card.suit == first.suit]
        for faces in ([card for card in JOKER_AS if card.rank == first.rank], [*suit, suit[0]]):
            for names in itertools.combinations(faces, len(cards) - len(fixed)):
                named = [*fixed, *map(JOKER_AS.__getitem__, names)]
                if _arranged([*there, *named], rules):
                    yield named


def _lay_meld(game: Game, cards: list[Card]) -> tuple[Meld, list[Move]]:
    if len(cards) == 3:
        only = Move(f"meld {' '.join(cards)}")
        game.play(only)
        return only.cards, [only]
    arranged = _arranged(cards, game.rules)
    if arranged is None:
        raise IllegalMove(f"{' '.join(cards)} is neither one set nor one run")
    kind, meld = arranged
    owed = game.view(game.to_move).owed
    threes = [meld[start : start + 3] for start in range(len(meld) - 2)]
    if kind == SET:
        threes += itertools.combinations(meld, 3)

    # What is owed must be among the first three cards, and only one joker may be.
    def is_refused(three: Meld) -> tuple[bool, bool]:
        held = [card.as_held for card in three]
        return held.count(JOKER) > 1, owed not in (None, *held)

    fewest_faults = min(map(is_refused, threes))
    ways = []
    for first in (three for three in threes if is_refused(three) == fewest_faults):
        trial, rest = game.copy(), list(meld)
        trial.play(move := Move(f"meld {' '.join(first)}"))
        for card in first:
            rest.remove(card)
        ways.append([move, *_lay_off(trial, rest, move.cards)[1]])
        # An older meld gets any card that it takes alike, so another three may have to begin.
        if len({event.meld for event in trial.played_deals[-1].history[-len(ways[-1]) :]}) == 1:
            return meld, ways[-1]
    return meld, ways[0]


def _lay_off(
    game: Game, cards: list[Card], meld: Meld, aces: str = "high"
) -> tuple[Meld, list[Move]]:
    moves, cards = [], list(cards)
    while cards:
        fitting = [move for card in cards for move in _lay_offs(meld, card, game.rules)]
        if not fitting:
            raise IllegalMove(f"{cards[0]} does not fit on {' '.join(meld)}")
        legal = game.legal_moves()
        move = max(fitting, key=lambda m: (m in legal, m.cards[0].rank != "A" or m.place == aces))
        game.play(move)
        moves.append(move)
        (card,) = move.cards
        cards.remove(card)
        meld = (card, *meld) if move.place == "low" else (*meld, card)
        if move.place == "set":
            meld = tuple(sorted(meld, key=lambda card: card.suit))
    return meld, moves


def _trial(table: Game | View) -> Game:
    """A game to try moves in."""
    if isinstance(table, Game):
        return table
    if table.seat != table.to_move:
        raise IllegalMove(f"seat {table.seat} is not to move")
    return Game.from_view(table, seed=0)
