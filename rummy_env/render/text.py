"""The table as lines of text, at most 80 columns wide."""

import re
from collections.abc import Iterable

from rummy_env.render.scene import Scene

WIDTH = 80
_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_ESCAPE = re.compile("\x1b\\[[0-9;]*m")
_BOLD, _DIM, _RED = "1", "2", "31"


def draw_text(scene: Scene, colour: bool) -> str:
    """Draw a scene in at most 80 columns. `colour` brings suit symbols and terminal colours."""

    def styled(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    def face(card: str | None) -> str:
        if card is None:
            return styled("##", _DIM)
        text = card[:-1] + _SYMBOLS.get(card[-1], card[-1]) if colour else str(card)
        return styled(text, _RED) if card[-1] in "DH" else text

    view = scene.view
    seats = range(view.rules.players)
    name_width = max(len(scene.label(seat)) for seat in seats)
    lines = [f"{styled(scene.heading, _BOLD)}: {scene.status}", ""]
    lines.append(styled(f"  {'':{name_width}}  total  table  hand", _DIM))
    for seat in seats:
        marker = ">" if seat == view.to_move and view.phase != "over" else " "
        scores = f"{view.totals[seat]:5}  {view.melded[seat]:5}"
        label = f"{marker} {scene.label(seat):{name_width}}  {scores}  "
        lines += _wrapped(label, map(face, scene.hand(seat)))
    melds = [f"[{' '.join(map(face, meld))}]" for meld in view.melds]
    lines += ["", *_wrapped("  melds  ", melds or ["none"])]
    pile = [*map(face, view.pile), styled("(top)", _DIM)] if view.pile else ["empty"]
    lines += _wrapped("  pile   ", pile)
    lines.append(f"  stock  {view.stock_size}  {scene.idleness}".rstrip())
    return "\n".join(lines)


def _wrapped(label: str, words: Iterable[str]) -> list[str]:
    lines = [label]
    for word in words:
        if len(_ESCAPE.sub("", lines[-1] + word)) > WIDTH:
            lines.append(" " * len(label))
        lines[-1] += word + " "
    return [line.rstrip() for line in lines]
