"""Playing by typed notation."""

import contextlib
import sys

from rummy_app.table.roster import Roster
from rummy_app.table.saved_match import SEAT, SavedMatch
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.game.cards import parse_cards
from rummy_env.game.melding import meld_moves
from rummy_env.render import Scene, render

_HELP = """\
draw | take 2 | meld 7C 7D 7S (or longer) | layoff 7H [set, high, low] | discard 9D | pass
moves: list the legal moves    hint [AGENT]: ask an agent    quit: stop; the match is saved"""
_VERBS = {
    **{"draw": "draws", "take": "takes", "meld": "melds", "layoff": "lays off"},
    **{"discard": "discards", "pass": "passes", "call": "calls Rummy on"},
}


def play_in_terminal(saved: SavedMatch, roster: Roster) -> None:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 - gives input() editing and history

    print(_HELP)
    told, scene = 0, None
    while True:
        while saved.awaits_bot:
            saved.play_bot()
            if saved.notice:
                print(saved.notice)
        if scene is None or len(saved.game.moves) > told:
            scene = Scene(saved.view, names=saved.names)
            _tell(saved, scene, told)
            told = len(saved.game.moves)
        if saved.game.over or not _obey(saved, roster):
            break
    if told:
        print(f"Saved in {printable(saved.path)}")


def _tell(saved: SavedMatch, scene: Scene, told: int) -> None:
    """The bots' moves and any deal's end since move `told`, and then the table."""
    count = 0
    for deal in saved.game.played_deals:
        for event in deal.history[max(told - count, 0) :]:
            if event.seat != SEAT:
                verb = _VERBS["call" if event.is_call else event.move.kind]
                print(scene.name(event.seat), verb, *event.cards)
        count += len(deal.history)
        if deal.scores and count > told:
            scores = (f"{scene.name(seat)} {score:+}" for seat, score in enumerate(deal.scores))
            print(f"\nThe deal is over: {', '.join(scores)}")
    print("\n" + render(scene, "ansi" if sys.stdout.isatty() else "text") + "\n")


def _obey(saved: SavedMatch, roster: Roster) -> bool:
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
                print(", ".join(map(str, saved.view.legal_moves())))
            case "hint":
                advice = roster.advice(rest.strip() or "champion", saved.view)
                chances = (f"{one['move']} {one['chance']:.0%}" for one in advice["likely"])
                print(
                    f"{printable(advice['agent'])} would play {advice['move']}", *chances, sep="; "
                )
            case "meld":
                saved.play(meld_moves(saved.game, parse_cards(rest)))
            case _:
                saved.play([line])
    except InputError as error:
        print(error)
    return True
