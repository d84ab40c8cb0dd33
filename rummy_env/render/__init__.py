"""Showing a game, as text or as a picture."""

import io
import sys
import warnings
from typing import Any, Protocol

import numpy as np

from rummy_env.inputs.validate import choice, integer
from rummy_env.render.scene import Scene
from rummy_env.render.text import draw_text

__all__ = ["RENDER_MODES", "Renderer", "Scene", "draw_text", "render"]

RENDER_MODES = ("ansi", "human", "rgb_array")


def render(scene: Scene, mode: str) -> Any:
    mode = choice("mode", mode, ("text", "ansi", "rgb_array", "png"))
    if mode in ("text", "ansi"):
        return draw_text(scene, colour=mode == "ansi")
    from rummy_env.render.picture import draw_picture

    picture = draw_picture(scene)
    if mode == "rgb_array":
        return np.array(picture)
    picture.save(png := io.BytesIO(), "png")
    return png.getvalue()


class Renders(Protocol):
    def render(self, mode: str, seat: int | None) -> Any: ...


class Renderer:
    """An environment's `render_mode` and `render_seat`."""

    def __init__(self, mode: str | None, seat: int | str | None, players: int) -> None:
        self.mode = None if mode is None else choice("render_mode", mode, RENDER_MODES)
        self._shows_all = isinstance(seat, str) and bool(choice("render_seat", seat, ("all",)))
        fixed = seat is not None and not self._shows_all
        self._seat = integer("render_seat", seat, 0, players - 1) if fixed else None

    def render(self, game: Renders, usual_seat: int) -> Any:
        if self.mode is None:
            warnings.warn("nothing to render: pass a render_mode to the environment", stacklevel=3)
            return None
        seat = None if self._shows_all else usual_seat if self._seat is None else self._seat
        if self.mode != "human":
            return game.render(self.mode, seat)
        text = game.render("ansi" if sys.stdout.isatty() else "text", seat)
        print(text, end="\n\n")
        return None
