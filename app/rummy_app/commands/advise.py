"""`rummy advise`."""

from argparse import Namespace
from contextlib import nullcontext
from typing import Any

from rummy_agents.review import advise, known_position_keys, read_position_file, view_of
from rummy_app.commands.common import given, print_result
from rummy_env import InputError, View
from rummy_env.inputs import error_context, parse_json
from rummy_env.render import Scene, draw_text

_AS_THEY_ARE = ("pile", "melded", "totals", "phase", "owed", "barred", "discarder")


def run(arguments: Namespace) -> None:
    view = _view(arguments)
    advice = advise(view, arguments.adviser, **given(arguments, "moves", "samples", "seed"))
    if not arguments.json:  # the table as it was understood, so that a slip shows
        names = ["you" if s == view.seat else f"seat {s}" for s in range(view.rules.players)]
        print(draw_text(Scene(view, names=names), colour=False))
    print_result(advice, arguments.json)


def _view(arguments: Namespace) -> View:
    source = arguments.position
    is_file = source is not None and not source.lstrip().startswith("{")
    if is_file:
        position = read_position_file(source)
    elif source is not None:
        position = known_position_keys(parse_json(source))
    elif not (arguments.hand and arguments.others):
        raise InputError(
            "give a POSITION file, or at least --hand and --others, as in: rummy advise --hand 7C "
            "7D KS --others 9 --pile 2S 7H"
        )
    else:
        position = {"hands": [""]}
    flagged = _flagged(arguments, position)
    with error_context(source) if is_file and not flagged else nullcontext():
        return view_of(position | flagged, arguments.rules)


def _flagged(arguments: Namespace, position: dict[str, Any]) -> dict[str, Any]:
    """The keys of the position that flags set."""
    keys = given(arguments, *_AS_THEY_ARE)
    if arguments.meld:
        keys["melds"] = arguments.meld
    if arguments.known:
        keys["known"] = ["", *map(_cards, arguments.known)]
    if arguments.thrown:
        keys["thrown"] = list(map(_cards, arguments.thrown))
    if arguments.hand or arguments.others:
        own, *others = hands if isinstance(hands := position.get("hands"), list) and hands else [""]
        keys["hands"] = [arguments.hand or own, *(arguments.others or others)]
    if keys.keys() & {"hands", "known", "thrown"} and position.get("to_move", 0) != 0:
        raise InputError(
            "--hand, --others, --known and --thrown are for seat 0: edit the position instead"
        )
    if isinstance(hands := (position | keys).get("hands"), list):
        for key in keys.keys() & {"known", "thrown"}:
            keys[key] += [""] * (len(hands) - len(keys[key]))
    if "phase" not in position | keys:
        if keys.keys() & {"owed", "barred"}:
            keys["phase"] = "play"
        elif "discarder" in keys:
            keys["phase"] = "call"
    return keys


def _cards(words: list[str]) -> list[str]:
    return [] if words == ["-"] else words
