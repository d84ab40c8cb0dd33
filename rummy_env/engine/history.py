"""The log of what everyone at the table has seen happen.

Many games share one array of entries, in which each has some room. An entry is never overwritten:
when a game runs out of room, all move to a new array. So a view holds its history by pointing into
the array, and nobody pays for a history until they read it.

A GPU cannot move house, so there each game has room for its longest deal, and uses it again.
"""

from rummy_env.engine.actions import DISCARD, DRAW, ON_SET, PASS, RUN, kind_and_card, shape_of
from rummy_env.engine.chance import Key
from rummy_env.engine.dealing import start_match
from rummy_env.engine.jit import helper, inline
from rummy_env.engine.layout import IN_TOKEN, TOKENS
from rummy_env.engine.melds import meld_taking
from rummy_env.engine.moves import deal_on, play_within_deal
from rummy_env.engine.state import (
    CALLING,
    MAX_CARDS,
    MAX_PLAYERS,
    OVER,
    Array,
    GameRecord,
    ViewRecord,
)
from rummy_env.engine.turn import card_at

# The kinds of entry. A MOVE or CALL holds an action, and the others say more about the last one.
MOVE, CALL = 0, 1
TAKEN = 2  # a card of a take, the deepest first
ON_MELD = 3  # the number of the meld that was made or added to
SCORE, CAUGHT = 4, 5  # for each seat at a deal's end: its score, and the points left in its hand
ENDING = 6  # the last entry of a deal: why it ended

TALLY = ("total", "moves", "turns", "takes", "cards_taken", "outs", "caught_with")
_TOTAL, _MOVES, _TURNS, _TAKES, _CARDS_TAKEN, _OUTS, _CAUGHT_WITH = range(len(TALLY))

_MOST_FOR_A_MOVE = 3 + 2 * MAX_PLAYERS  # entries, beside the cards that it takes
_LEAST_SPARE = 320


@inline
def _append(game: GameRecord, log: Array, kind: int, seat: int, value: int) -> None:
    log[game.marks.end] = (value << 8) | (seat << 4) | kind
    game.marks.end += 1


@inline
def read_entry(entry: int) -> tuple[int, int, int]:
    """An entry's kind, seat and value."""
    return entry & 15, (entry >> 4) & 15, entry >> 8


@inline
def start_logged(game: GameRecord, seed: Key) -> None:
    """Begin a new match, with no history."""
    start_match(game, seed)
    game.marks.start = game.marks.deal = game.marks.end


@inline
def play_logged(game: GameRecord, action: int, log: Array) -> None:
    """Play a legal action in a game that is not cramped, and log it."""
    play_logged_within_deal(game, action, log)
    if game.deal_ended:
        deal_on_logged(game)


@inline
def deal_on_logged(game: GameRecord) -> None:
    deal_on(game)
    if game.seen.phase != OVER:
        game.marks.deal = game.marks.end


@inline
def play_logged_within_deal(game: GameRecord, action: int, log: Array) -> None:
    view, seat = game.seen, game.seen.to_move
    kind, card = kind_and_card(action)
    _append(game, log, CALL if view.phase == CALLING and action != PASS else MOVE, seat, action)
    if action < PASS:
        for depth in range(action, 0, -1):
            _append(game, log, TAKEN, seat, card_at(view, depth))
    elif action > PASS and kind != DISCARD:
        meld = meld_taking(view, kind, card) if shape_of(kind) >= ON_SET else view.meld_count
        _append(game, log, ON_MELD, seat, meld)
    play_within_deal(game, action)
    if game.deal_ended:
        _log_ending(game, log)


@helper
def _log_ending(game: GameRecord, log: Array) -> None:
    for seat in range(game.seen.rules.players):
        _append(game, log, SCORE, seat, game.deal_scores[seat])
        _append(game, log, CAUGHT, seat, game.caught_with[seat])
    _append(game, log, ENDING, game.mover, game.ending)


@inline
def is_cramped(game: GameRecord) -> bool:
    """Whether the next move might not fit in the game's room."""
    return game.marks.end + _MOST_FOR_A_MOVE + game.seen.pile_size > game.marks.limit


@inline
def room_needed(game: GameRecord, keeps_match: bool) -> tuple[int, int]:
    """The first entry that a game takes to a new array, and the room that it gets there."""
    first = min(game.marks.start, game.marks.deal) if keeps_match else game.marks.deal
    kept = game.marks.end - first
    return first, kept + max(kept, _LEAST_SPARE)


def room_for_a_deal(max_turns: int, players: int) -> int:
    """Room in which a game is never cramped.

    A turn logs its draw, its discard, that card's being taken, and each other seat's call or pass.
    A card may also lie in the first pile, and logs at most two entries as it is tabled.
    """
    return (max_turns + 1) * (players + 2) + 4 * MAX_CARDS + _MOST_FOR_A_MOVE


@inline
def rewind(game: GameRecord, room: int) -> None:
    """At the start of a deal, go back to the start of a room of that size."""
    marks = game.marks
    marks.start = marks.deal = marks.end = marks.limit - room


@inline
def add_to_tally(entry: int, counts: Array, endings: Array) -> None:
    """Count an entry in `counts`, which has a row of TALLY for each seat, or in `endings`."""
    kind, seat, value = read_entry(entry)
    if kind <= CALL:
        counts[seat, _MOVES] += 1
        if value < PASS:
            counts[seat, _TURNS] += 1
        if DRAW < value < PASS:
            counts[seat, _TAKES] += 1
    elif kind == TAKEN:
        counts[seat, _CARDS_TAKEN] += 1
    elif kind == SCORE:
        counts[seat, _TOTAL] += value
    elif kind == CAUGHT:
        counts[seat, _CAUGHT_WITH] += value
        if value == 0:
            counts[seat, _OUTS] += 1
    elif kind == ENDING:
        endings[value] += 1


@helper
def write_tokens(view: ViewRecord, entries: Array, out: Array) -> None:
    """Write the latest moves at the end of `out`, newest first, and then zeros."""
    at = len(out) - TOKENS * IN_TOKEN.size
    for place in range(at, len(out)):
        out[place] = 0
    for place in range(len(entries) - 1, -1, -1):
        kind, seat, action = read_entry(entries[place])
        if kind <= CALL and at < len(out):
            row, card = kind_and_card(action)
            if action == DRAW:
                move, card, cards = 1, -1, 1
            elif action < PASS:
                move, card, cards = 2, read_entry(entries[place + 1])[2], action
            elif action == PASS:
                move, card, cards = 9, -1, 0
            else:
                move = row + 2 if row > DISCARD else row + 1
                cards = 3 if shape_of(row) <= RUN else 1
            out[at + IN_TOKEN.move] = move
            out[at + IN_TOKEN.seat] = (seat - view.seat) % view.rules.players
            out[at + IN_TOKEN.card] = card + 1
            out[at + IN_TOKEN.cards] = cards
            at += IN_TOKEN.size
