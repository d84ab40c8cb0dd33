"""A scene as JSON for the page. It can show no more than the scene holds."""

from typing import Any

from rummy_app.table.gestures import lay_off_move
from rummy_app.table.story import Story
from rummy_env.render import Scene

_LOG_LENGTH = 40


def describe(scene: Scene, story: Story) -> dict[str, Any]:
    view, legal = scene.view, scene.view.legal_moves()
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
        "turn": len(story.log),
        "heading": scene.heading,
        "rules": str(view.rules),
        "free_top_card": view.rules.free_top_card,
        "seats": seats,
        "melds": melds,
        "legal": list(map(str, legal)),
        "log": story.log[-_LOG_LENGTH:],
        "sheet": story.sheet,
    }
