"""A scene as JSON for the page. It can show no more than the scene holds."""

import itertools
from collections.abc import Sequence
from typing import Any

from rummy_agents.text import explain_rules
from rummy_app.table.deal_end import DealEnd
from rummy_app.table.wording import distinct_names, in_words, kind_of, question
from rummy_app.web.option_names import rules_in_words
from rummy_env import Card, Event, Game, Move, Record, View, meld_reached
from rummy_env.records import why_it_ended
from rummy_env.render import Scene

_LOG_LENGTH = 40
_AS_THEY_ARE = ("seat", "to_move", "phase", "owed", "barred", "pile", "stock_size")


def describe(scene: Scene, game: Game) -> dict[str, Any]:
    """The cards come from the scene. Of the game, only what is public is used."""
    view = scene.view
    assert isinstance(view, View)
    rules, names = game.rules, scene.names or ()
    labels = distinct_names(names)
    seats = [
        {
            "name": name,
            "label": labels[seat],
            "side": rules.side_of(seat),
            "hand": scene.hand(seat),
            "melded": view.melded[seat],
            "total": game.totals[seat],
        }
        for seat, name in enumerate(names)
    ]
    return {
        **{name: getattr(view, name) for name in _AS_THEY_ARE},
        **_describe_choices(view, game),
        **_describe_past(game, labels),
        "over": game.over,
        "winner": game.winner,
        "winners": game.winners,
        "heading": scene.heading,
        "idleness": scene.idleness,
        "rules": rules_in_words(rules),
        "rulebook": explain_rules(rules),
        "sides": [rules.seats_of(side) for side in range(rules.sides)],
        "seats": seats,
    }


def _describe_choices(view: View, game: Game) -> dict[str, Any]:
    """What the seat may do, in the forms in which the page marks it on the cards."""
    legal = view.legal_moves()
    lay_offs = {move: view.melds[meld_reached(view, move)] for move in legal if move.place}
    melds = [
        {"cards": meld, "accepts": _held([move for move in lay_offs if lay_offs[move] == meld])}
        for meld in view.melds
    ]
    calls = [move for move in legal if view.phase == "call" and move.kind != "pass"]
    return {
        "question": question(view),
        "melds": melds,
        "legal": list(map(str, legal)),
        "playable": _held([move for move in legal if move.kind in ("meld", "layoff")]),
        "owed_after": {str(move): _owed_after(move, game) for move in legal if move.depth},
        "calls": [{"move": str(move), "cards": _called(move, view, lay_offs)} for move in calls],
    }


def _describe_past(game: Game, labels: list[str]) -> dict[str, Any]:
    """How many moves have been played, the last of them, and the score sheet."""
    log: list[Event] = []
    sheet = []
    for deal in game.played_deals:
        log += deal.history
        if deal.scores:
            ending = {"ending": deal.ending, "why": why_it_ended(deal, labels.__getitem__)}
            sheet.append({"scores": deal.scores, "out": deal.out, "ended": len(log)} | ending)
    return {"turn": len(log), "log": list(map(_entry, log[-_LOG_LENGTH:])), "sheet": sheet}


def describe_end(record: Record, deal: int) -> dict[str, Any]:
    """The table as a deal's last move left it, with every hand shown and each score explained."""
    end, labels = DealEnd.of(record, deal), distinct_names(record.agents)
    return describe(Scene(end.table.view(0), end.table.hands, record.agents), end.match) | {
        "sums": [end.sum_of(seat) for seat in range(record.rules.players)],
        "notes": list(end.notes(labels.__getitem__)),
    }


def describe_move(move: Move | str, view: View) -> dict[str, Any]:
    """A legal move in `words`, with the parts of the table that it uses."""
    move = Move(move)
    is_rummy_call = view.phase == "call" and bool(move.place)
    return {
        "move": str(move),
        "words": in_words(move, view),
        "kind": move.kind,
        "from_pile": 1 if is_rummy_call else move.depth,
        "from_hand": [] if is_rummy_call else [card.as_held for card in move.cards],
        "onto": meld_reached(view, move) if move.place else None,
    }


def describe_line(move: Move, then: Sequence[Move], view: View) -> dict[str, Any]:
    """As `describe_move`, and `then` the rest of the turn in words."""
    trial, words = Game.from_view(view, seed=0), []
    for earlier, later in itertools.pairwise((move, *then)):
        trial.play(earlier)
        words.append(in_words(later, trial.view(view.seat)))
    return describe_move(move, view) | {"then": words}


def describe_advice(advice: dict[str, Any], view: View) -> dict[str, Any]:
    likely = [one | describe_move(one["move"], view) for one in advice["likely"]]
    return advice | describe_move(advice["move"], view) | {"likely": likely}


def _held(moves: list[Move]) -> list[Card]:
    """The cards of these moves as a hand shows them, where a joker names nothing."""
    return sorted({card.as_held for move in moves for card in move.cards})


def _owed_after(take: Move, game: Game) -> Card | None:
    trial = game.copy()
    trial.play(take)
    return trial.view(trial.to_move).owed


def _called(call: Move, view: View, lay_offs: dict[Move, tuple[Card, ...]]) -> tuple[Card, ...]:
    """What a pile call takes, or the meld that a Rummy call makes."""
    if call.depth:
        return view.pile[-call.depth :]
    meld = lay_offs[call]
    return (*call.cards, *meld) if call.place == "low" else (*meld, *call.cards)


def _entry(event: Event) -> dict[str, Any]:
    return {"seat": event.seat, "kind": kind_of(event), "cards": event.cards, "meld": event.meld}
