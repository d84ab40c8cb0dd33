"""Pictures of cards, drawn from shapes so that no font or image file is needed."""

import functools
import math
from typing import Any

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 46, 64
_SCALE = 4  # drawn large and shrunk, for smooth edges
_RED, _BLACK, _GOLD = "#c62828", "#1c2330", "#ffc83d"
_JOKER_INK, _JOKER_PAPER = "#6a1b9a", "#ecdcf7"


@functools.cache
def font(size: int) -> Any:
    return ImageFont.load_default(size)


@functools.cache
def card_image(card: str | None, marked: bool = False) -> Image.Image:
    """A card's face, or for None its back."""
    width, height = WIDTH * _SCALE, HEIGHT * _SCALE
    image = Image.new("RGBA", (width, height), (40, 60, 50, 0))
    draw = ImageDraw.Draw(image)
    is_joker = card is not None and card.startswith("JK")
    paper = _GOLD if marked else _JOKER_PAPER if is_joker else "#fdfcf7"
    draw.rounded_rectangle((0, 0, width - 1, height - 1), 20, paper, "#59636e", 4)
    if card is None:
        draw.rounded_rectangle((14, 14, width - 15, height - 15), 10, "#2f4b8c")
        for x in range(36, width - 24, 28):
            for y in range(44, height - 24, 42):
                _draw_suit(draw, "D", x, y, 13, "#5f7cc0")
    elif card == "JK":
        draw.text((44, 44), "JK", _JOKER_INK, font(58), "mm", stroke_width=2)
        _draw_star(draw, 40, 108, 30)
    else:
        ink, rank = _RED if card[-1] in "DH" else _BLACK, card[-2].replace("T", "10")
        size = 58 if rank == "10" else 68
        draw.text((40, 44), rank, ink, font(size), "mm", stroke_width=2, stroke_fill=ink)
        _draw_suit(draw, card[-1], 40, 108, 26, ink)
        if is_joker:
            _draw_star(draw, 42, 196, 34)  # where the next card of a fan does not cover it
        else:
            _draw_suit(draw, card[-1], 130, 190, 40, ink)
    return image.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS)


def _draw_star(draw: ImageDraw.ImageDraw, x: int, y: int, size: int) -> None:
    corners = ((math.tau * at / 10, size * (0.45 if at % 2 else 1)) for at in range(10))
    draw.polygon([(x + r * math.sin(t), y - r * math.cos(t)) for t, r in corners], _JOKER_INK)


def _draw_suit(draw: ImageDraw.ImageDraw, suit: str, x: int, y: int, size: int, ink: str) -> None:
    def fill(outline: list[tuple[float, float]]) -> None:
        draw.polygon([(x + size * right, y + size * down) for right, down in outline], ink)

    turn = [math.tau * step / 48 for step in range(48)]
    heart = [
        (
            0.95 * math.sin(t) ** 3,
            (-13 * math.cos(t) + 5 * math.cos(2 * t) + 2 * math.cos(3 * t) + math.cos(4 * t)) / 16,
        )
        for t in turn
    ]
    if suit == "D":
        fill([(0, -1), (0.78, 0), (0, 1), (-0.78, 0)])
    elif suit == "H":
        fill([(right, down - 0.12) for right, down in heart])
    elif suit == "S":
        fill([(0.92 * right, -0.9 * down - 0.08) for right, down in heart])
    else:
        for right, down in ((0, -0.52), (-0.48, 0.16), (0.48, 0.16), (0, -0.05)):
            fill([(right + 0.43 * math.cos(t), down + 0.43 * math.sin(t)) for t in turn])
    if suit in "SC":
        fill([(0, 0), (0.34, 1), (-0.34, 1)])
