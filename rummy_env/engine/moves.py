"""Playing one legal move, and all that follows from it."""

from rummy_env.engine.actions import DISCARD, DRAW, PASS, cards_of, kind_and_card
from rummy_env.engine.bits import count
from rummy_env.engine.cards import bit, minus, plus
from rummy_env.engine.dealing import (
    deal,
    give,
    must_refill,
    pop_pile,
    pop_stock,
    refill_stock,
    show_to_mover,
)
from rummy_env.engine.jit import cold, inline
from rummy_env.engine.legal import can_be_called
from rummy_env.engine.melds import put_on_table
from rummy_env.engine.scoring import is_match_over, match_winner, move_points, score_deal
from rummy_env.engine.seats import left_of
from rummy_env.engine.state import (
    CALLING,
    DRAWING,
    NOBODY,
    OUT,
    OVER,
    PLAYING,
    STALEMATE,
    STOCK,
    TURN_CAP,
    GameRecord,
    ViewRecord,
)
from rummy_env.engine.turn import card_at, take_duty


@inline
def play(game: GameRecord, action: int) -> None:
    """Play an action that is legal. When it ends a deal, the next one is dealt."""
    play_within_deal(game, action)
    if game.deal_ended:
        deal_on(game)


@cold
def deal_on(game: GameRecord) -> None:
    """What follows a deal that has ended: the next one, unless the match is over."""
    if not is_match_over(game.seen):
        deal(game)
        show_to_mover(game)


@inline
def play_within_deal(game: GameRecord, action: int) -> None:
    """Play an action that is legal. When it ends a deal, the cards stay as they lie."""
    seat = game.seen.to_move
    kind, card = kind_and_card(action)
    game.mover, game.tabled, game.deal_ended = seat, 0, False
    game.moves += 1
    if kind == DISCARD:
        _discard(game, seat, card)
    elif action == DRAW:
        _draw(game, seat)
    elif action < PASS:
        _take(game, seat, action)
    elif action == PASS:
        _pass(game)
    else:
        _table(game, seat, kind, card)
    show_to_mover(game)


@inline
def _draw(game: GameRecord, seat: int) -> None:
    view = game.seen
    if view.pile_size:
        view.passed[seat] |= bit(card_at(view, 1))
    give(game, seat, pop_stock(game))
    view.phase, view.idle_turns = PLAYING, 0


@inline
def _take(game: GameRecord, seat: int, depth: int) -> None:
    """The start of a turn, or a pile call."""
    view = game.seen
    view.owed, view.barred = take_duty(view, depth)
    view.idle_turns = view.idle_turns + 1 if view.barred and view.rules.stalemate_turns else 0
    for _ in range(depth):
        card = pop_pile(game)
        give(game, seat, card)
        view.known[seat], view.known_twins[seat] = plus(
            view.known[seat], view.known_twins[seat], bit(card)
        )
    view.phase, view.discarder = PLAYING, NOBODY


@inline
def _table(game: GameRecord, seat: int, kind: int, card: int) -> None:
    """A meld, a lay-off, or a Rummy call."""
    view = game.seen
    put_on_table(view, kind, card)
    game.tabled = move_points(kind, card, view.rules)
    view.melded[seat] += game.tabled
    view.idle_turns = 0
    if view.phase == CALLING:
        pop_pile(game)
        _end_turn(game)
    else:
        _release(game, seat, cards_of(kind, card))
        if view.hand_sizes[seat] == 0:
            _end_deal(game, OUT)


@inline
def _discard(game: GameRecord, seat: int, card: int) -> None:
    view = game.seen
    _release(game, seat, bit(card))
    view.pile[view.pile_size] = card
    view.pile_size += 1
    view.thrown[seat] |= bit(card)
    view.barred, view.discarder = 0, seat
    view.turns += 1
    if view.hand_sizes[seat] == 0:
        _end_deal(game, OUT)
    elif can_be_called(view) and not (view.rules.pile_call and _has_run_its_course(view)):
        view.phase, view.to_move = CALLING, left_of(view, seat)
    else:
        _end_turn(game)


@inline
def _release(game: GameRecord, seat: int, cards: int) -> None:
    """Let `cards` leave a hand."""
    view = game.seen
    game.held[seat], game.twins[seat] = minus(game.held[seat], game.twins[seat], cards)
    view.known[seat], view.known_twins[seat] = minus(
        view.known[seat], view.known_twins[seat], cards
    )
    view.hand_sizes[seat] -= count(cards)
    view.owed &= ~cards
    view.barred &= ~cards


@inline
def _pass(game: GameRecord) -> None:
    """Past the stock it ends the deal. At a call, the next seat is asked."""
    view = game.seen
    if view.phase == DRAWING:
        _end_deal(game, STOCK)
    elif left_of(view, view.to_move) == view.discarder:
        _end_turn(game)
    else:
        view.to_move = left_of(view, view.to_move)


@inline
def _end_turn(game: GameRecord) -> None:
    """What follows a discard, once nobody is left to ask about it."""
    view, rules = game.seen, game.seen.rules
    if _has_run_its_course(view):
        _end_deal(game, TURN_CAP if view.turns >= rules.max_turns else STALEMATE)
        return
    if must_refill(view):
        refill_stock(game)
    if view.stock_size == 0 and not rules.play_past_stock:
        _end_deal(game, STOCK)
        return
    view.phase, view.to_move, view.discarder = DRAWING, left_of(view, view.discarder), NOBODY


@inline
def _has_run_its_course(view: ViewRecord) -> bool:
    return view.turns >= view.rules.max_turns or 0 < view.rules.stalemate_turns <= view.idle_turns


@cold
def _end_deal(game: GameRecord, ending: int) -> None:
    view, game.ending = game.seen, ending
    score_deal(game)
    game.deal_ended = True
    view.winner = match_winner(view)
    view.phase, view.discarder = OVER, NOBODY
