"""A scene as JSON for the page. It can show no more than the scene holds."""

from typing import Any

from rummy_env import Event, Game, View
from rummy_env.game.melding import lay_off_move
from rummy_env.render import Scene

_LOG_LENGTH = 40


def describe(scene: Scene, game: Game) -> dict[str, Any]:
    """Of the game, only its public past is used."""
    view = scene.view
    assert isinstance(view, View)
    legal, log, sheet = view.legal_moves(), list[Event](), []
    for deal in game.played_deals:
        log += deal.history
        if deal.scores:
            sheet.append({"scores": deal.scores, "out": deal.out, "ended": len(log)})
    lay_offs = {move.cards[0] for move in legal if move.kind == "layoff"}
    seats = [
        {
            "name": name,
            "hand": scene.hand(seat),
            "melded": view.melded[seat],
            "total": view.totals[seat],
        }
        for seat, name in enumerate(scene.names or ())
    ]
    melds = [
        {
            "cards": meld,
            "accepts": sorted(c for c in lay_offs if lay_off_move(meld, c, view.rules) in legal),
        }
        for meld in view.melds
    ]
    shown = ("seat", "to_move", "phase", "winner", "owed", "barred", "pile", "stock_size")
    return {name: getattr(view, name) for name in shown} | {
        "turn": len(log),
        "heading": scene.heading,
        "rules": str(view.rules),
        "free_top_card": view.rules.free_top_card,
        "seats": seats,
        "melds": melds,
        "legal": list(map(str, legal)),
        "log": [_entry(event) for event in log[-_LOG_LENGTH:]],
        "sheet": sheet,
    }


def _entry(event: Event) -> dict[str, Any]:
    kind = "call" if event.is_call else event.move.kind
    return {"seat": event.seat, "kind": kind, "cards": event.cards}
