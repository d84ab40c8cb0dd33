"""What a language model is asked: the rules, the notation and the position."""

from collections.abc import Iterator

from rummy_agents.text.rules import explain_rules
from rummy_env import View

_NOTATION = """\
A card is a rank (A 2 3 4 5 6 7 8 9 T J Q K) and a suit (C D H S), such as TH. Moves are written:
  draw             draw from the stock
  take 3           take the top three cards of the pile
  meld 7C 7D 7S    lay a new meld of exactly three cards
  layoff 7H set    add a card to a set; `layoff 7H high` and `layoff 7H low` add it to a run
  discard 9D       end the turn
  pass             decline, where you may"""
# It has no example, which small models would copy.
_REQUEST = 'Choose one move. End your answer with a line that starts with "Move:" and names it.'
_JOKER_NOTATION = "A joker is JK. Name the card that it stands for, as in `meld 7C 7D JK=7H`."


def prompt_for(view: View, legal_moves: bool) -> str:
    """All that a player needs to choose one move."""
    parts = [f"You are playing Rummy 500 with {view.rules.players} players, one move at a time."]
    for heading, sentences in explain_rules(view.rules).items():
        parts.append(f"{heading}: {' '.join(sentences)}")
    parts.append(_NOTATION)
    if view.rules.jokers:
        parts.append(_JOKER_NOTATION)
    parts.append("\n".join(_position(view)))
    if legal_moves:
        parts.append(f"Your legal moves: {', '.join(map(str, view.legal_moves()))}")
    parts.append(_REQUEST)
    return "\n\n".join(parts)


def _position(view: View) -> Iterator[str]:
    partner = "" if view.partner is None else f" Seat {view.partner} is your partner."
    yield f"You are seat {view.seat}.{partner}"
    for seat, size in enumerate(view.hand_sizes):
        known = f", among them {' '.join(view.known[seat])}" if view.known[seat] else ""
        yield (
            f"Seat {seat} holds {size} cards{known}, has tabled {view.melded[seat]} points in this "
            f"deal, and has {view.totals[seat]} from earlier ones."
        )
    moves = []
    for event in view.history:
        taken = f" ({' '.join(event.cards)})" if event.move.kind == "take" else ""
        moves.append(f"seat {event.seat} {event.move}{taken}")
    yield f"This deal so far: {'; '.join(moves) or 'nothing'}"
    yield f"Melds on the table: {'; '.join(map(' '.join, view.melds)) or 'none'}"
    yield f"The pile, from bottom to top: {' '.join(view.pile) or 'empty'}"
    yield f"Cards in the stock: {view.stock_size}"
    if view.thrown[view.seat]:
        yield f"You have discarded in this deal: {' '.join(view.thrown[view.seat])}"
    yield f"Your hand: {' '.join(view.hand)}"
    yield _task(view)


def _task(view: View) -> str:
    if view.phase == "call":
        return f"Seat {view.discarder} has discarded, and you are asked: call or pass."
    if view.phase == "draw":
        return f"Your turn begins: {'draw or take' if view.stock_size else 'take or pass'}."
    if view.owed:
        return f"You owe {view.owed}, and must play it now."
    barred = f" You may not discard {view.barred}." if view.barred else ""
    return f"You have drawn: meld, lay off or discard.{barred}"
