"""Starting a match, dealing, and refilling the stock."""

import numpy as np

from rummy_env.engine.cards import CARDS, JOKER, MAX_JOKERS, bit, plus
from rummy_env.engine.chance import DEALS, REFILLS, Key, shuffle, split
from rummy_env.engine.jit import cold, helper, inline
from rummy_env.engine.legal import list_legal
from rummy_env.engine.state import DRAWING, MAX_CARDS, MAX_MELDS, NOBODY, GameRecord, ViewRecord

# Worked out in `deal`, it would use AVX-512, after which some processors slow down for a while.
_TWO_DECKS = (np.arange(MAX_CARDS) % CARDS).astype(np.int8)


@helper
def start_match(game: GameRecord, seed: Key) -> None:
    """Begin a new match under the rules that `game` holds."""
    view = game.seen
    game.seed, game.moves = seed, 0
    view.deals, view.winner = 0, NOBODY
    for seat in range(view.rules.players):
        view.totals[seat], view.opened[seat], game.prepaid[seat] = 0, False, 0
    deal(game)
    show_to_mover(game)


@helper
def deal(game: GameRecord) -> None:
    """Deal afresh. The cards depend on the seed and the deal's number alone."""
    view, rules = game.seen, game.seen.rules
    _clear_table(game)
    view.stock_size = rules.decks * CARDS + rules.jokers
    for place in range(MAX_CARDS):
        game.stock[place] = _TWO_DECKS[place]
    for joker in range(MAX_JOKERS):
        game.stock[rules.decks * CARDS + joker] = JOKER
    if rules.ranks * rules.suits < CARDS:
        _lay_short_deck(game)
    shuffle(game.stock, view.stock_size, split(split(game.seed, DEALS), view.deals))
    for seat in range(rules.players):
        for _ in range(rules.hand_size):
            give(game, seat, pop_stock(game))
    view.pile[0], view.pile_size = pop_stock(game), 1
    view.to_move, view.phase = view.deals % rules.players, DRAWING


@cold
def _lay_short_deck(game: GameRecord) -> None:
    view, ranks = game.seen, game.seen.rules.ranks
    view.stock_size = ranks * view.rules.suits
    for place in range(view.stock_size):
        game.stock[place] = 13 * (place // ranks) + place % ranks


@inline
def _clear_table(game: GameRecord) -> None:
    view = game.seen
    view.turns, view.discarder, view.owed, view.barred = 0, NOBODY, 0, 0
    view.table = view.table_twins = view.set_ends = view.high_ends = view.low_ends = 0
    view.meld_count = view.shared_ends = view.idle_turns = 0
    for meld in range(MAX_MELDS):
        view.meld_kinds[meld] = view.meld_cards[meld] = view.meld_sizes[meld] = 0
    for joker in range(MAX_JOKERS):
        view.joker_spots[joker] = 0
    for place in range(MAX_CARDS):
        view.pile[place] = 0
    for seat in range(view.rules.players):
        game.held[seat] = game.twins[seat] = view.hand_sizes[seat] = view.melded[seat] = 0
        view.known[seat] = view.known_twins[seat] = view.thrown[seat] = view.passed[seat] = 0


@inline
def must_refill(view: ViewRecord) -> bool:
    """Whether the pile becomes a new stock before the next turn."""
    return view.stock_size == 0 and view.rules.refill_stock and view.pile_size >= 2


@helper
def refill_stock(game: GameRecord) -> None:
    """Shuffle all but the top of the pile into a new stock."""
    view = game.seen
    top = pop_pile(game)
    while view.pile_size:
        game.stock[view.stock_size] = pop_pile(game)
        view.stock_size += 1
    view.pile[0], view.pile_size = top, 1
    key = split(split(split(game.seed, REFILLS), view.deals), view.turns)
    shuffle(game.stock, view.stock_size, key)


@inline
def show_to_mover(game: GameRecord) -> None:
    """Make `game.seen` the view of the seat to move."""
    view, seat = game.seen, game.seen.to_move
    view.seat, view.held, view.twins = seat, game.held[seat], game.twins[seat]
    list_legal(view)


@inline
def give(game: GameRecord, seat: int, card: int) -> None:
    game.held[seat], game.twins[seat] = plus(game.held[seat], game.twins[seat], bit(card))
    game.seen.hand_sizes[seat] += 1


@inline
def pop_stock(game: GameRecord) -> int:
    game.seen.stock_size -= 1
    return game.stock[game.seen.stock_size]


@inline
def pop_pile(game: GameRecord) -> int:
    view = game.seen
    view.pile_size -= 1
    card, view.pile[view.pile_size] = view.pile[view.pile_size], 0
    return card
