"""`rummy replay`."""

import itertools
import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rummy_agents.review import games_in
from rummy_app.arguments.common import warn_if_given
from rummy_env import InputError, Record, write_records
from rummy_env.errors import printable
from rummy_env.inputs import integer
from rummy_env.records import moments, transcript, write_gif


def run(arguments: Namespace) -> None:
    """Each of --gif, --save and --web acts. With none of them, the games are printed."""
    if arguments.game is not None:
        integer("--game", arguments.game, 1, 10**9)
    games = partial(games_in, arguments.file, arguments.game, arguments.forfeits)
    _warn_of_idle_flags(arguments)
    if arguments.save and Path(arguments.save).resolve() == Path(arguments.file).resolve():
        raise InputError("--save names the file that is being read: choose another")
    if arguments.gif:  # before --save, which a second try would repeat
        frames = write_gif(next(games())[1], arguments.gif, arguments.seat, arguments.deal)
        print(f"Wrote {frames} frames to {printable(arguments.gif)}")
    if arguments.save:
        write_records(arguments.save, (record for _, record in games()))
    if arguments.web:
        _serve(games(), arguments)
    if not (arguments.gif or arguments.save or arguments.web):
        for number, record in games():
            lines = list(transcript(record, arguments.seat, arguments.deal, sys.stdout.isatty()))
            print(f"Game {number} ({record.rules})\n", *lines, "", sep="\n")


def _warn_of_idle_flags(arguments: Namespace) -> None:
    if not arguments.web:
        warn_if_given(arguments, "agent", "port", "no_browser", needs="--web")
    if arguments.save and not (arguments.gif or arguments.web):
        warn_if_given(arguments, "deal", "seat", needs="--gif, --web or the printed game")


def _serve(games: Iterator[tuple[int, Record]], arguments: Namespace) -> None:
    from rummy_app.table.roster import DEFAULT_AGENT, Roster
    from rummy_app.web.replaying import MAX_GAMES, replay_routes
    from rummy_app.web.server import serve

    records = dict(itertools.islice(games, MAX_GAMES))
    if next(games, None):
        print(f"Showing the first {MAX_GAMES} games; --game N opens any other.")
    roster, first = Roster(arguments.agent), next(iter(records.values()))
    adviser = arguments.agent[0] if arguments.agent else DEFAULT_AGENT
    roster.check(adviser, first.rules)  # errors and compiling come before the page
    next(moments(first, arguments.seat, arguments.deal))  # refuses a seat or deal that it lacks
    routes = replay_routes(records, roster, arguments.seat, arguments.deal)
    serve(routes, "replay.html", arguments.port, not arguments.no_browser)
