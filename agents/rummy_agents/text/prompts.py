"""What a language model is asked: the rules, the notation and the position."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from rummy_agents.text.rules import explain_rules
from rummy_env import Event, Game, View

_NOTATION = """\
A card is a rank (A 2 3 4 5 6 7 8 9 T J Q K) and a suit (C D H S), such as TH. Moves are written:
  draw             draw from the stock
  take 3           take the top three cards of the pile
  meld 7C 7D 7S    lay a new meld of exactly three cards; lay any more off on it
  layoff 7H set    add a card to a set; `layoff 7H high` and `layoff 7H low` add it to a run
  discard 9D       end the turn
  pass             decline, where you may"""
_JOKER_NOTATION = "A joker is JK. Name the card that it stands for, as in `meld 7C 7D JK=7H`."
# These have no example, which small models would copy.
_ONE_MOVE = 'Choose one move. End your answer with a line that starts with "Move:" and names it.'
_WHOLE_TURN = (
    'End your answer with a line that starts with "Move:" and lists the moves of your whole turn, '
    "in order, with commas between them."
)
_UP_TO_A_DRAW = "If you draw, stop there: you will be shown the card."
_PUZZLE_AIM = (
    "Find the turn that gives you the greatest lead in this deal: your score less your rival's."
)


def prompt_for(view: View, legal_moves: bool) -> str:
    """All that a player needs to choose one move."""
    return _prompt(view, _options(view, legal_moves), _ONE_MOVE)


def opening_for(view: View, legal_moves: bool) -> str:
    """The first message of a conversation."""
    return _prompt(view, _options(view, legal_moves), f"{_WHOLE_TURN} {_UP_TO_A_DRAW}")


def puzzle_for(game: Game) -> str:
    view, rival = game.view(game.to_move), 1 - game.to_move
    shown = [f"The deal ends with this turn. Seat {rival} holds every card that you cannot see."]
    if view.stock_size:
        shown = [
            f"All cards are shown to both players, and both play their best. Seat {rival} holds: "
            + " ".join(game.hands[rival]),
            f"The stock, from the top: {game.position()['stock']}",
        ]
    return _prompt(view, shown, f"{_PUZZLE_AIM} {_WHOLE_TURN}")


def news_for(view: View, before: View, events: Sequence[Event], legal_moves: bool) -> str:
    """What has changed since the view `before`, which is of the same deal, and the hand."""
    lines = [f"Since then: {told(events)}."] if events else []
    if view.melds != before.melds:
        lines.append(_melds(view))
    if view.phase != "play":
        lines += _pile_and_stock(view)
    return "\n".join([*lines, _hand(view), _task(view), *_options(view, legal_moves)])


def new_deal_for(view: View, legal_moves: bool) -> str:
    return "\n".join(["A new deal begins.", *_position(view), *_options(view, legal_moves)])


def told(events: Sequence[Event]) -> str:
    def moves(same_seat: Iterable[Event]) -> Iterator[str]:
        for event in same_seat:
            yield f"{event.move} ({' '.join(event.cards)})" if event.move.depth else str(event.move)

    by_seat = itertools.groupby(events, lambda event: event.seat)
    return "; ".join(f"seat {seat}: {', '.join(moves(own))}" for seat, own in by_seat)


def _prompt(view: View, more: Sequence[str], request: str) -> str:
    parts = [f"You are playing Rummy 500 with {view.rules.players} players."]
    for heading, sentences in explain_rules(view.rules).items():
        parts.append(f"{heading}: {' '.join(sentences)}")
    parts.append(_NOTATION)
    if view.rules.jokers:
        parts.append(_JOKER_NOTATION)
    return "\n\n".join([*parts, "\n".join([*_position(view), *more]), request])


def _options(view: View, legal_moves: bool) -> list[str]:
    return [f"Your legal moves: {', '.join(map(str, view.legal_moves()))}"] if legal_moves else []


def _position(view: View) -> Iterator[str]:
    partner = "" if view.partner is None else f" Seat {view.partner} is your partner."
    yield f"You are seat {view.seat}.{partner}"
    for seat, size in enumerate(view.hand_sizes):
        shows = view.known[seat] and seat != view.seat
        known = f", among them {' '.join(view.known[seat])}" if shows else ""
        yield (
            f"Seat {seat} holds {size} card{'s' * (size != 1)}{known}, has tabled "
            f"{view.melded[seat]} points in this deal, and has {view.totals[seat]} from before."
        )
    if view.history:
        yield f"This deal so far: {told(view.history)}"
    yield _melds(view)
    yield from _pile_and_stock(view)
    for seat, thrown in enumerate(view.thrown):
        if thrown and view.stock_size:
            yield f"Seat {seat} has discarded in this deal: {' '.join(thrown)}"
    yield _hand(view)
    yield _task(view)


def _melds(view: View) -> str:
    return f"Melds on the table: {'; '.join(map(' '.join, view.melds)) or 'none'}"


def _pile_and_stock(view: View) -> list[str]:
    pile = f"The pile, from bottom to top: {' '.join(view.pile) or 'empty'}"
    return [pile, f"Cards in the stock: {view.stock_size}"]


def _hand(view: View) -> str:
    return f"Your hand: {' '.join(view.hand)}"


def _task(view: View) -> str:
    if view.phase == "call":
        return f"Seat {view.discarder} has discarded, and you are asked: call or pass."
    if view.phase == "draw":
        return f"Your turn begins: {'draw or take' if view.stock_size else 'take or pass'}."
    if view.owed:
        return f"You owe {view.owed}, and must play it now."
    barred = f" You may not discard {view.barred}." if view.barred else ""
    return f"You have drawn: meld, lay off or discard.{barred}"
