"""Showing a whole record: as a transcript, or as an animated GIF."""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rummy_env.errors import InputError, printable
from rummy_env.game.game import Game
from rummy_env.game.history import Deal
from rummy_env.game.notation import Move
from rummy_env.inputs.files import PathLike, error_context, write_atomically
from rummy_env.inputs.validate import integer
from rummy_env.records.record import Record
from rummy_env.render.scene import Scene
from rummy_env.render.text import draw_text

MAX_FRAMES = 1000
_FRAME_MS, _LAST_FRAME_MS = 700, 3000
_NOBODY_OUT = {
    "stock": "The stock ran out, with nobody out.",
    "stalemate": "Stalemate: too many turns in a row only took the top discard.",
    "turn_cap": "The deal reached its limit of turns, with nobody out.",
}


class Moment(NamedTuple):
    """A scene, and the move that was played in it."""

    scene: Scene
    move: Move | None  # None at the end of the record
    deal: int  # counting from 1 within the record
    ended: Deal | None  # the deal, if the move ended it


def moments(record: Record, seat: int | None, deal: int | None = None) -> Iterator[Moment]:
    """A record move by move: each scene, with the move that was played in it.

    Args:
        seat: The seat whose cards are shown, or None to show every hand.
        deal: The one deal to show, counting from 1, or None for all.
    """
    if seat is not None:
        integer("seat", seat, 0, record.rules.players - 1)
    game, end = record.start(), record.game()
    deals = end.played_deals
    if not deals or (deals[-1].scores and not end.over):
        deals.append(Deal())  # it has been dealt, and has no move yet
    if deal is not None and not 1 <= deal <= len(deals):
        raise InputError(f"there is no deal {deal}: this game has {len(deals)}")
    for number, played in enumerate(deals, start=1):
        for event in played.history:
            if deal in (None, number):
                ended = played if played.ending and event is played.history[-1] else None
                yield Moment(scene_of(game, seat, record), event.move, number, ended)
            game.play(event.move)
    if deal in (None, len(deals)):
        yield Moment(scene_of(game, seat, record), None, len(deals), None)


def scene_of(game: Game, seat: int | None, record: Record) -> Scene:
    """A moment of a recorded game, with the players' names. `moments` explains `seat`."""
    if seat is not None:
        return Scene(game.view(seat), names=record.agents)
    return Scene(game.view(game.to_move), game.hands, record.agents)


def transcript(record: Record, seat: int | None, deal: int | None, colour: bool) -> Iterator[str]:
    """A record's `moments` as lines of text: for each deal, the table, turns and scores."""
    turn: list[str] = []
    shown = 0
    for scene, move, number, ended in moments(record, seat, deal):
        view = scene.view
        if turn and (move is None or view.phase != "play"):
            yield _turn_line(turn)
        if number != shown or move is None:
            shown = number
            yield draw_text(scene, colour) + "\n"
        if move is None:
            return
        if not turn:
            turn.append(scene.name(view.to_move))
        turn.append(f"{move} ({' '.join(view.pile[-move.depth :])})" if move.depth else str(move))
        if ended:
            yield _turn_line(turn)
            results = (f"{scene.name(at)} {score:+}" for at, score in enumerate(ended.scores))
            yield f"  {why_it_ended(ended, scene.name)}"
            yield f"  Scores: {', '.join(results)}\n"


def why_it_ended(deal: Deal, name_of: Callable[[int], str]) -> str:
    """A sentence that says how a finished deal ended. `name_of` names a seat."""
    if deal.out is not None:
        return f"{name_of(deal.out)} went out."
    return _NOBODY_OUT[str(deal.ending)]


def _turn_line(turn: list[str]) -> str:
    """The line for a name and its moves; `turn` is emptied."""
    line = f"  {turn[0]}: {', '.join(turn[1:])}"
    turn.clear()
    return line


def write_gif(record: Record, path: PathLike, seat: int | None, deal: int | None) -> int:
    """Write an animation with a frame for each of a record's `moments`, and return how many."""
    from rummy_env.render.picture import draw_picture

    if Path(path).suffix.lower() != ".gif":
        raise InputError(f"{printable(path)}: the name must end in .gif")
    scenes, caption = [], ""
    for scene, move, _, _ in moments(record, seat, deal):
        scenes.append(replace(scene, caption=caption))
        caption = f"{scene.name(scene.view.to_move)}: {move}"
        if len(scenes) > MAX_FRAMES:
            raise InputError(f"a GIF may have up to {MAX_FRAMES} frames: choose one --deal")
    frames = (draw_picture(scene).quantize(64, dither=0) for scene in scenes)  # type: ignore[arg-type]
    durations = [_FRAME_MS] * (len(scenes) - 1) + [_LAST_FRAME_MS]
    gif = io.BytesIO()
    next(frames).save(gif, "gif", save_all=True, append_images=frames, duration=durations, loop=0)
    with error_context(path):
        write_atomically(Path(path), gif.getvalue())
    return len(scenes)
