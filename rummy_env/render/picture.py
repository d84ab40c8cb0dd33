"""The table as a picture. Its size depends only on the number of players, as videos require."""

from collections.abc import Collection, Sequence

from PIL import Image, ImageDraw

from rummy_env.render.card_faces import HEIGHT as CARD_HEIGHT
from rummy_env.render.card_faces import WIDTH as CARD_WIDTH
from rummy_env.render.card_faces import card_image, font
from rummy_env.render.scene import Scene

WIDTH = 960
_MARGIN, _HEADER, _LABEL, _ROW = 16, 48, 150, CARD_HEIGHT + 16
_MELD_ROWS, _MELD_GAP = 2, 12
_FELT, _PANEL, _LIT = "#1d6b47", "#175639", "#25825a"
_INK, _FAINT, _GOLD = "#ffffff", "#b9dcc9", "#ffc83d"


def draw_picture(scene: Scene) -> Image.Image:
    players = scene.view.rules.players
    image = Image.new("RGB", (WIDTH, _HEADER + _ROW * (players + _MELD_ROWS + 1) + 48), _FELT)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, WIDTH, _HEADER - 8), "#10402a")
    draw.text((_MARGIN, 20), scene.heading, _FAINT, font(15), "lm")
    draw.text((WIDTH // 2, 20), scene.status, _GOLD, font(16), "mm")
    draw.text((WIDTH - _MARGIN, 20), scene.caption, _INK, font(14), "rm")
    _draw_stock_and_pile(image, scene, _HEADER)
    _draw_melds(image, scene.view.melds, _HEADER + _ROW + 40)
    for seat in range(players):
        _draw_seat(image, scene, seat, _HEADER + 40 + _ROW * (_MELD_ROWS + 1 + seat))
    return image


def _fan(
    image: Image.Image,
    cards: Sequence[str | None],
    left: int,
    top: int,
    widest_step: float,
    marked: Collection[str | None] = (),
) -> None:
    """Spread cards to the right, closer together if the edge of the table demands it."""
    room = WIDTH - _MARGIN - left - CARD_WIDTH
    step = min(widest_step, room / max(len(cards) - 1, 1))
    for place, card in enumerate(cards):
        face = card_image(card, card is not None and card in marked)
        image.paste(face, (left + round(place * step), top), face)


def _draw_stock_and_pile(image: Image.Image, scene: Scene, top: int) -> None:
    view, draw, pile_left = scene.view, ImageDraw.Draw(image), 104
    draw.text((_MARGIN, top), f"Stock {view.stock_size}", _FAINT, font(13))
    draw.text((pile_left, top), f"Pile {len(view.pile)}, top card last", _FAINT, font(13))
    draw.text((WIDTH - _MARGIN, top), scene.idleness, _GOLD, font(13), "ra")
    _fan(image, [None] * min(view.stock_size, 4), _MARGIN, top + 20, 3)
    _fan(image, view.pile, pile_left, top + 20, 22)


def _draw_melds(image: Image.Image, melds: Sequence[Sequence[str]], top: int) -> None:
    label = "Melds" if melds else "No melds yet"
    ImageDraw.Draw(image).text((_MARGIN, top - 20), label, _FAINT, font(13))
    for step in range(22, 0, -1):  # the widest spread at which all fit
        places, left, row = [], _MARGIN, 0
        for meld in melds:
            width = CARD_WIDTH + step * (len(meld) - 1)
            if left + width > WIDTH - _MARGIN:
                left, row = _MARGIN, row + 1
            places.append((left, row))
            left += width + min(_MELD_GAP, step)
        if row < _MELD_ROWS or (step <= 18 and row < 2 * _MELD_ROWS):
            break
    row_height = _ROW - 6 if row < _MELD_ROWS else (_ROW + 8) // row  # crowded rows overlap
    for meld, (left, row) in zip(melds, places, strict=True):
        _fan(image, meld, left, top + row * row_height, step)


def _draw_seat(image: Image.Image, scene: Scene, seat: int, top: int) -> None:
    view, draw = scene.view, ImageDraw.Draw(image)
    is_lit = seat in (view.winners if view.phase == "over" else [view.to_move])
    panel = (_MARGIN - 8, top, WIDTH - _MARGIN + 8, top + _ROW - 6)
    draw.rounded_rectangle(panel, 8, _LIT if is_lit else _PANEL, _GOLD if is_lit else None)
    name, size = scene.label(seat), 16
    while draw.textlength(name, font(size)) > _LABEL - 8 and size > 7:
        size -= 1
    draw.text((_MARGIN + 2, top + 10), name, _INK, font(size))
    draw.text((_MARGIN + 2, top + 32), f"Total {view.totals[seat]}", _FAINT, font(13))
    draw.text((_MARGIN + 2, top + 49), f"On the table {view.melded[seat]}", _FAINT, font(13))
    marked = (view.owed, view.barred) if seat == view.to_move else ()
    _fan(image, scene.hand(seat), _MARGIN + _LABEL, top + 5, CARD_WIDTH + 3, marked)
