"""Showing a game, as text or as a picture."""

import io
from typing import Any

import numpy as np

from rummy_env.inputs.validate import choice
from rummy_env.render.scene import Scene
from rummy_env.render.text import draw_text

__all__ = ["Scene", "draw_text", "render"]


def render(scene: Scene, mode: str) -> Any:
    """Draw a scene as `text`, coloured `ansi`, an `rgb_array`, or the bytes of a `png`."""
    mode = choice("mode", mode, ("text", "ansi", "rgb_array", "png"))
    if mode in ("text", "ansi"):
        return draw_text(scene, colour=mode == "ansi")
    from rummy_env.render.picture import draw_picture

    picture = draw_picture(scene)
    if mode == "rgb_array":
        return np.array(picture)
    png = io.BytesIO()
    picture.save(png, "png")
    return png.getvalue()
