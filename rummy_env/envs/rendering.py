"""An environment's `render_mode` and `render_seat`."""

import sys
import warnings
from typing import Any

from rummy_env.game.game import Game
from rummy_env.inputs.validate import choice, integer

RENDER_MODES = ("ansi", "human", "rgb_array")


class Renderer:
    def __init__(self, mode: str | None, seat: int | str | None, players: int) -> None:
        self.mode = None if mode is None else choice("render_mode", mode, RENDER_MODES)
        self._follows_play = seat is None
        self._seat: int | None = None  # all hands are shown
        if isinstance(seat, str):
            choice("render_seat", seat, ("all",))
        elif seat is not None:
            self._seat = integer("render_seat", seat, 0, players - 1)

    def render(self, game: Game, usual_seat: int) -> Any:
        if self.mode is None:
            warnings.warn("nothing to render: pass a render_mode to the environment", stacklevel=3)
            return None
        seat = usual_seat if self._follows_play else self._seat
        if self.mode != "human":
            return game.render(self.mode, seat)
        text = game.render("ansi" if sys.stdout.isatty() else "text", seat)
        print(text, end="\n\n")
        return None
