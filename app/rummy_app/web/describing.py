"""A scene as JSON for the page. It can show no more than the scene holds."""

from typing import Any

from rummy_app.table.wording import distinct_names, kind_of, question
from rummy_env import Event, Game, Move, Rules, View
from rummy_env.game.cards import Card, Meld
from rummy_env.game.melding import lay_off_move
from rummy_env.records.replay import why_it_ended
from rummy_env.render import Scene

_LOG_LENGTH = 40


def describe(scene: Scene, game: Game) -> dict[str, Any]:
    """Of the game, only what is public is used."""
    view = scene.view
    assert isinstance(view, View)
    rules, legal, labels = view.rules, view.legal_moves(), distinct_names(scene.names or ())
    log, sheet = list[Event](), []
    for deal in game.played_deals:
        log += deal.history
        if deal.scores:
            ending = {"ending": deal.ending, "why": why_it_ended(deal, labels.__getitem__)}
            sheet.append({"scores": deal.scores, "out": deal.out, "ended": len(log)} | ending)
    seats = [
        {
            "name": name,
            "label": labels[seat],
            "side": rules.side_of(seat),
            "hand": scene.hand(seat),
            "melded": view.melded[seat],
            "total": view.totals[seat],
        }
        for seat, name in enumerate(scene.names or ())
    ]
    lay_offs = {meld: _lay_offs_on(meld, legal, rules) for meld in view.melds}
    melds = [{"cards": meld, "accepts": _held(lay_offs[meld])} for meld in view.melds]
    calls = [move for move in legal if view.phase == "call" and move.kind != "pass"]
    shown = ("seat", "to_move", "phase", "winner", "winners", "owed", "barred", "pile")
    return {name: getattr(view, name) for name in (*shown, "stock_size")} | {
        "turn": len(log),
        "heading": scene.heading,
        "idleness": scene.idleness,
        "question": question(view),
        "rules": str(rules),
        "free_top_card": rules.free_top_card,
        "sides": [rules.seats_of(side) for side in range(rules.sides)],
        "seats": seats,
        "melds": melds,
        "legal": list(map(str, legal)),
        "playable": _held([move for move in legal if move.kind in ("meld", "layoff")]),
        "owed_after": {str(move): _owed_after(move, game) for move in legal if move.depth},
        "calls": [{"move": str(move), "cards": _called(move, view, lay_offs)} for move in calls],
        "log": [_entry(event) for event in log[-_LOG_LENGTH:]],
        "sheet": sheet,
    }


def _held(moves: list[Move]) -> list[Card]:
    """The cards of these moves as a hand shows them, where a joker names nothing."""
    return sorted({card.as_held for move in moves for card in move.cards})


def _lay_offs_on(meld: Meld, legal: list[Move], rules: Rules) -> list[Move]:
    fitting = {lay_off_move(meld, move.cards[0], rules) for move in legal if move.place}
    return [move for move in legal if move in fitting]


def _owed_after(take: Move, game: Game) -> Card | None:
    trial = game.copy()
    trial.play(take)
    return trial.view(trial.to_move).owed


def _called(call: Move, view: View, lay_offs: dict[Meld, list[Move]]) -> tuple[Card, ...]:
    """What a pile call takes, or the meld that a Rummy call makes."""
    if call.depth:
        return view.pile[-call.depth :]
    meld = next((meld for meld, moves in lay_offs.items() if call in moves), ())
    return (*call.cards, *meld) if call.place == "low" else (*meld, *call.cards)


def _entry(event: Event) -> dict[str, Any]:
    return {"seat": event.seat, "kind": kind_of(event), "cards": event.cards}
