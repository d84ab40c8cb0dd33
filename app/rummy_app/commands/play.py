"""`rummy play`."""

from argparse import Namespace
from pathlib import Path

from rummy_app.arguments.common import warn_if_given
from rummy_app.table.roster import Roster
from rummy_app.table.saved_match import SavedMatch
from rummy_app.table.seating import seat_opponents
from rummy_app.table.terminal import play_in_terminal
from rummy_env import Game


def run(arguments: Namespace) -> None:
    named, folder, seed = arguments.opponents, Path(arguments.out), arguments.seed
    rules, opponents = seat_opponents(arguments.rules, named)
    game, roster = Game(rules, seed), Roster(named)
    match = SavedMatch.new(game, opponents, roster, folder)  # errors and compiling come first
    if arguments.terminal:
        warn_if_given(arguments, "port", "no_browser", needs="the browser, not --terminal")
        play_in_terminal(match, roster)
        return
    from rummy_app.web.playing import Lobby
    from rummy_app.web.server import serve

    Game.from_view(match.view)  # compiles now what the page first needs at a lay-off
    lobby = Lobby(roster, arguments.rules, opponents, folder, seed)
    serve(lobby.routes(), "play.html", arguments.port, not arguments.no_browser)
