"""From a game to what one seat sees, and from that back to a game that might be the true one."""

from rummy_env.engine.bits import count, lowest
from rummy_env.engine.cards import JOKER, bit, deck_of, jokers, minus, plus
from rummy_env.engine.chance import UNNAMED_CARDS, Key, shuffle, split
from rummy_env.engine.dealing import give, pop_stock, show_to_mover
from rummy_env.engine.jit import helper, inline
from rummy_env.engine.legal import clear_legal, count_legal
from rummy_env.engine.state import OVER, Array, GameRecord, ViewRecord


@inline
def copy_view(game: GameRecord, seat: int, views: Array, row: int) -> None:
    """Write the view of `seat` into `views[row]`."""
    views[row] = game.seen
    if seat != game.seen.seat:
        view = views[row]
        view.seat, view.held, view.twins = seat, game.held[seat], game.twins[seat]
        clear_legal(view)


@inline
def pile_cards(view: ViewRecord) -> tuple[int, int]:
    """The pile as cards and twins."""
    cards = twins = 0
    for place in range(view.pile_size):
        cards, twins = plus(cards, twins, bit(view.pile[place]))
    return cards, twins


@inline
def unseen_cards(view: ViewRecord) -> tuple[int, int]:
    """The cards and twins whose place the seat does not know."""
    deck = deck_of(view.rules.ranks, view.rules.suits)
    cards, twins = deck | jokers(view.rules.jokers), deck if view.rules.decks == 2 else 0
    pile, pile_twins = pile_cards(view)
    for seen in (view.held, view.twins, view.table, view.table_twins, pile, pile_twins):
        cards, twins = minus(cards, twins, seen)
    for seat in range(view.rules.players):
        if seat != view.seat:
            cards, twins = minus(cards, twins, view.known[seat])
            cards, twins = minus(cards, twins, view.known_twins[seat])
    return cards, twins


@helper
def redeal(view: ViewRecord, game: GameRecord, seed: Key) -> None:
    """Make `game` a uniformly random one among those in which the seat has this view."""
    attempt = 0
    while True:
        _deal_unseen(view, game, split(split(seed, UNNAMED_CARDS), attempt))
        # A mover who owes a card, or has one barred, holds it and has a way to finish.
        duty = view.owed | view.barred
        if view.phase == OVER or ((game.seen.held & duty) == duty and count_legal(game.seen)):
            break
        attempt += 1
    game.seed = seed


@inline
def _deal_unseen(view: ViewRecord, game: GameRecord, key: Key) -> None:
    game.seen = view
    size = 0
    for cards in unseen_cards(view):
        while cards:
            game.stock[size] = min(lowest(cards), JOKER)
            cards &= cards - 1
            size += 1
    shuffle(game.stock, size, key)
    game.seen.stock_size = size
    for seat in range(view.rules.players):
        if seat == view.seat:
            game.held[seat], game.twins[seat] = view.held, view.twins
        else:
            game.held[seat], game.twins[seat] = view.known[seat], view.known_twins[seat]
        game.seen.hand_sizes[seat] = count(game.held[seat]) + count(game.twins[seat])
        while game.seen.hand_sizes[seat] < view.hand_sizes[seat]:
            give(game, seat, pop_stock(game))
    show_to_mover(game)
