"""What the browser and the terminal put in the same words."""

import re
from collections.abc import Sequence

from rummy_env import Event, Move, View, meld_reached


def plain_name(agent: str) -> str:
    """The built-in variants are named without their options."""
    if agent == "champion:search=true":
        return "champion with search"
    if styled := re.fullmatch(r"expert:style=(\w+)", agent):
        return f"{styled[1]} expert"
    return agent


def distinct_names(agents: Sequence[str]) -> list[str]:
    """Each seat's name, numbered if another seat has the same."""
    names = list(map(plain_name, agents))
    return [f"{name} #{seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def kind_of(event: Event) -> str:
    """The move's kind; or `call` for a Rummy call, or `pile_call`."""
    if not event.is_call:
        return event.move.kind
    return "pile_call" if event.move.depth else "call"


def in_words(move: Move, view: View) -> str:
    """A legal move as a player would say it."""
    cards = " ".join(move.cards)
    is_call = view.phase == "call"
    if move.depth:
        verb = "call" if is_call else "take"
        few = {1: "from the pile", 2: "and the card above it"}
        rest = few.get(move.depth, f"and the {move.depth - 1} cards above it")
        return f"{verb} {view.pile[-move.depth]} {rest}"
    if move.place and is_call:
        return f"call Rummy on {cards}"
    if move.place:
        meld = view.melds[meld_reached(view, move)]
        where = {"set": "on", "high": "above", "low": "below"}[move.place]
        return f"lay off {cards} {where} {' '.join(meld)}"
    if move.kind == "pass":
        return "pass" if is_call else "pass and end the deal"
    return f"{move.kind} {cards}" if cards else "draw from the stock"


def question(view: View) -> str:
    """What the seat is asked when it may pass; otherwise empty."""
    legal = view.legal_moves()
    if not any(move.kind == "pass" for move in legal):
        return ""
    if view.phase == "draw":
        take = "take a card that you can table, or" if len(legal) > 1 else "with nothing to take,"
        return f"The stock is empty: {take} pass to end the deal"
    if not view.rules.pile_call:
        return f"{view.pile[-1]} fits a meld: call Rummy?"
    reached = " or ".join(view.pile[-move.depth] for move in legal if move.depth)
    if not reached:
        return "You can call nothing in the pile: pass"
    return f"You may call {reached}: take it with any cards above, table it and play on. Or pass"
