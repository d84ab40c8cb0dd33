"""Playing by typed notation."""

import contextlib
import sys

from rummy_app.table.gestures import meld_moves
from rummy_app.table.roster import Roster
from rummy_app.table.sitting import SEAT, Sitting
from rummy_env import InputError, Move
from rummy_env.errors import printable
from rummy_env.notation import parse_cards
from rummy_env.render import Scene, render

_HELP = """\
draw | take 2 | meld 7C 7D 7S (or longer) | layoff 7H set, high or low | discard 9D | pass
moves: list the legal moves    hint [AGENT]: ask an agent    quit: stop; the match is saved"""
_VERBS = {
    **{"draw": "draws", "take": "takes", "meld": "melds", "layoff": "lays off"},
    **{"discard": "discards", "pass": "passes", "call": "calls Rummy on"},
}


def play_in_terminal(sitting: Sitting, roster: Roster) -> None:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 - gives input() editing and history

    print(_HELP)
    told, scene = 0, None
    while True:
        while sitting.awaits_bot:
            sitting.play_bot()
            if sitting.notice:
                print(sitting.notice)
        if scene is None or len(sitting.story.log) > told:
            scene = Scene(sitting.view, names=sitting.names)
            _tell(sitting, scene, told)
            told = len(sitting.story.log)
        if sitting.game.over or not _obey(sitting, roster):
            break
    if told:
        print(f"Saved in {printable(sitting.path)}")


def _tell(sitting: Sitting, scene: Scene, told: int) -> None:
    """The bots' moves and any deal's end since move `told`, and then the table."""
    ends = {deal["ended"]: deal for deal in sitting.story.sheet}
    for count, entry in enumerate(sitting.story.log[told:], start=told + 1):
        if entry["seat"] != SEAT:
            print(scene.name(entry["seat"]), _VERBS[entry["kind"]], *entry["cards"])
        if count in ends:
            scores = (f"{scene.name(s)} {score:+}" for s, score in enumerate(ends[count]["scores"]))
            print(f"\nThe deal is over: {', '.join(scores)}")
    print("\n" + render(scene, "ansi" if sys.stdout.isatty() else "text") + "\n")


def _obey(sitting: Sitting, roster: Roster) -> bool:
    """Read one line and act on it. Return whether to go on."""
    try:
        line = input("> ").strip()
    except EOFError:
        return False
    word, _, rest = line.partition(" ")
    try:
        match word.lower():
            case "quit" | "exit" | "q":
                return False
            case "" | "help" | "?":
                print(_HELP)
            case "moves":
                print(", ".join(map(str, sitting.view.legal_moves())))
            case "hint":
                advice = roster.advice(rest.strip() or "champion", sitting.view)
                chances = (f"{one['move']} {one['chance']:.0%}" for one in advice["likely"])
                print(
                    f"{printable(advice['agent'])} would play {advice['move']}", *chances, sep="; "
                )
            case "meld":
                sitting.play(meld_moves(sitting.game, parse_cards(rest)))
            case _:
                sitting.play([Move(line)])
    except InputError as error:
        print(error)
    return True
