"""Why a move is illegal, in a player's words. The engine has already decided that it is."""

from typing import Any

import numpy as np

from rummy_env.engine.actions import MAX_ACTIONS, ON_SET, RUN, kind_and_card, shape_of
from rummy_env.engine.turn import is_free_take
from rummy_env.errors import IllegalMove
from rummy_env.game.notation import MOVES, Move, to_action
from rummy_env.game.view import View
from rummy_env.game.views import Views


def legal_move(view: View, move: Any) -> Move:
    """Check a move, its text or its action, without playing it. IllegalMove gives the reason."""
    action = to_action(move, view.legal_moves)
    if not view._allows(action):
        raise refusal(view, action)
    return MOVES[action]


def refusal(view: View, action: int, where: str = "") -> IllegalMove:
    """The error that says why an action is illegal, with `where` in front of the reason."""
    actions = view.rules.num_actions
    if not 0 <= action < actions:
        reason = f"{int(action)} is not an action: they run 0 to {actions - 1}"
        if 0 <= action < MAX_ACTIONS:
            reason += f". Without jokers, {MOVES[action]} is not a move"
        return IllegalMove(where + reason)
    if view.phase == "over":
        return IllegalMove(f"{where}the match is over")
    if view.seat != view.to_move:
        return IllegalMove(f"{where}seat {view.seat} is not to move")
    if view.phase == "call":
        for_players = "it is not your turn: you may only make a call, or pass"
        return IllegalMove(where + _at_a_call(view), for_players=for_players)
    explain = _at_the_draw if view.phase == "draw" else _in_play
    return IllegalMove(where + explain(view, MOVES[action]))


def _at_the_draw(view: View, move: Move) -> str:
    if move.kind != "take" and not view.stock_size:
        return "the stock is empty: take from the pile, or pass to end the deal"
    if move.kind != "take":
        return "a turn starts with a draw: draw from the stock or take from the pile first"
    if move.depth > len(view.pile):
        return f"cannot take {move.depth}: the pile has only {len(view.pile)}"
    card, rules = view.pile[-move.depth], view.rules
    record = Views.of([view]).records.view(np.recarray)[0]
    if is_free_take(record, move.depth):
        return f"taking {card} would leave you nothing that you may discard"
    use = "melded or laid off" if rules.take_for_lay_off else "put in a new meld"
    keep = " while keeping a card to discard" if rules.boathouse else ""
    reason = f"would be owed, and it cannot be {use} at once{keep}"
    if move.depth == 1 and rules.free_top_card and view.stock_size:
        return f"you have discarded {card} in this deal, so it is not free to you: it {reason}"
    return f"{card} {reason}"


def _at_a_call(view: View) -> str:
    calls = " or ".join(str(call) for call in view.legal_moves() if call.kind != "pass")
    if view.rules.pile_call:
        return f"you are asked about the pile, with no help from your hand: call {calls}, or pass"
    return f"you are asked about {view.pile[-1]}: call Rummy with {calls}, or pass"


def _in_play(view: View, move: Move) -> str:
    if move.kind == "pass":
        return "there is no Rummy call to pass on: end your turn with a discard"
    if not move.cards:
        return "you have already drawn this turn: meld, lay off or discard"
    if missing := [card.as_held for card in move.cards if card.as_held not in view.hand]:
        return f"you do not hold {' '.join(missing)}"
    if move.kind == "discard":
        if view.owed:
            return f"{view.owed} is owed: meld it before discarding"
        return f"{view.barred} was just taken from the pile: it cannot be discarded this turn"
    return _why_it_does_not_fit(view, move) or _why_not_now(view, move)


def _why_it_does_not_fit(view: View, move: Move) -> str | None:
    kind, first = shape_of(kind_and_card(int(move))[0]), move.cards[0].face
    if kind == RUN and first.rank == "K":
        return "a run never turns the corner: K-A-2 is no meld"
    if kind == RUN and first.rank == "Q" and not view.rules.ace_high:
        return "aces are low under these rules: Q-K-A is no run"
    if kind >= ON_SET and first not in view.open_ends[str(move.place)]:
        place = ("on any set", "above any run", "below any run")[kind - ON_SET]
        return f"{first} does not fit {place} on the table"
    return None


def _why_not_now(view: View, move: Move) -> str:
    empties_hand = len(move.cards) == len(view.hand)
    if view.rules.boathouse and empties_hand:
        return "going out must end with a discard: keep a card for it"
    if any(card.as_held == view.owed for card in move.cards):
        return f"{view.owed} is owed, and these rules ask for a new meld with it, not a lay-off"
    if any(card.face == view.owed for card in move.cards):
        return f"{view.owed} is owed, and a joker that names it does not pay for it"
    if view.owed and view.rules.boathouse and len(view.hand) == 2:
        return f"{view.owed} is owed, and after this no card would be left to discard"
    if view.owed:
        return f"{view.owed} is owed: play it before any other card"
    return f"that would leave you only {view.barred}, which you may not discard this turn"
