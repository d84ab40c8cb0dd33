"""Playing by typed notation."""

import contextlib
import sys

from rummy_app.table.deal_end import DealEnd
from rummy_app.table.roster import DEFAULT_AGENT, Roster
from rummy_app.table.saved_match import SEAT, SavedMatch
from rummy_app.table.wording import distinct_names, kind_of, question
from rummy_env import InputError, meld_moves
from rummy_env.errors import printable
from rummy_env.records import why_it_ended
from rummy_env.render import Scene, render

_HELP = """\
draw | take 2 | meld 7C 7D 7S (or longer) | layoff 7H [set, high, low] | discard 9D | pass
moves: list the legal moves    hint [AGENT]: ask an agent    quit: stop; the match is saved"""
_JOKER_HELP = """\
JK is a joker. Where it could be several cards, name one: meld 7C 7D JK=7H | layoff JK=8H"""
_VERBS = {
    "draw": "draws",
    "take": "takes",
    "meld": "melds",
    "layoff": "lays off",
    "discard": "discards",
    "pass": "passes",
    "call": "calls Rummy on",
    "pile_call": "calls on the pile and takes",
}


def play_in_terminal(saved: SavedMatch, roster: Roster) -> None:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 - gives input() editing and history

    _print_help(saved)
    told, scene = 0, None
    while True:
        while saved.awaits_bot:
            saved.play_bot()
            if saved.notice:
                print(saved.notice)
        if scene is None or len(saved.game.moves) > told:
            scene = Scene(saved.view, names=distinct_names(saved.names))
            _tell(saved, scene, told)
            told = len(saved.game.moves)
        if saved.game.over or not _read_command(saved, roster):
            break
    if told:
        print(f"Saved in {printable(saved.path)}")


def _print_help(saved: SavedMatch) -> None:
    print(_HELP)
    if saved.game.rules.jokers:
        print(_JOKER_HELP)


def _tell(saved: SavedMatch, scene: Scene, told: int) -> None:
    """The bots' moves and any deal's end since move `told`, and then the table."""
    count = 0
    for number, deal in enumerate(saved.game.played_deals, start=1):
        for event in deal.history[max(told - count, 0) :]:
            if event.seat != SEAT:
                print(scene.name(event.seat), _VERBS[kind_of(event)], *event.cards)
        count += len(deal.history)
        if deal.scores and count > told:
            _tell_ending(DealEnd.of(saved.record, number), scene)
    print("\n" + render(scene, "ansi" if sys.stdout.isatty() else "text") + "\n")
    if asked := question(saved.view):
        print(f"{asked}\nMoves: {_listed_moves(saved)}")


def _tell_ending(end: DealEnd, scene: Scene) -> None:
    rules, deal = scene.view.rules, end.deal
    scores = (
        f"{' and '.join(map(scene.name, rules.seats_of(side)))} {deal.scores[side]:+}"
        for side in range(rules.sides)
    )
    print(f"\n{why_it_ended(deal, scene.name)}")
    for seat, hand in enumerate(end.table.hands):
        print(f"  {scene.name(seat)}: {end.sum_of(seat)}", f"({' '.join(hand)})" if hand else "")
    print(*end.notes(scene.name), f"The deal is over: {', '.join(scores)}", sep="\n")


def _listed_moves(saved: SavedMatch) -> str:
    return ", ".join(map(str, saved.view.legal_moves()))


def _read_command(saved: SavedMatch, roster: Roster) -> bool:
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
                _print_help(saved)
            case "moves":
                print(_listed_moves(saved))
            case "hint":
                agent = rest.strip() or DEFAULT_AGENT
                advice = roster.advice(agent, saved.view)
                chances = (f"{one['move']} {one['chance']:.0%}" for one in advice["likely"])
                print(f"{printable(agent)} would play {advice['move']}", *chances, sep="; ")
            case "meld":
                saved.play(meld_moves(saved.game, rest))
            case _:
                saved.play([line])
    except InputError as error:
        print(error)
    return True
