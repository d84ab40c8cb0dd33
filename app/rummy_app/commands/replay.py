import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rummy_app.commands import flags


def replay(
    file: flags.Name,
    /,
    *,
    game: flags.Integer | None = None,
    deal: flags.Integer | None = None,
    seat: flags.Integer | None = None,
    forfeits: bool = False,
    save: flags.File | None = None,
    gif: flags.File | None = None,
    web: bool = False,
    agent: Annotated[list[flags.Name] | None, Parameter(metavar="AGENT")] = None,
    port: flags.Port = None,
    no_browser: flags.NoBrowser = False,
) -> None:
    """Check recorded games, and show them.

    The games are printed turn by turn, unless you give `--save`, `--gif` or `--web`. Those three
    can be combined.

    Args:
        file: A file of records, a folder of such files, or a tournament's folder.
        game: Take only this game, counting from 1.
        deal: Show only this deal, counting from 1. With `--web`, the page opens at it.
        seat: Show only what this seat saw, counting from 0.
        forfeits: Take only a tournament's forfeited games, each up to its fault.
        save: Add the games to this file of records.
        gif: Write the first of the games to this file, as an animated GIF.
        web: List the games in the browser, and step through them. A tournament opens at its report.
        agent: With `--web`, another agent to ask for its move. It may be repeated.
    """
    from rummy_agents.review import read_games
    from rummy_env import InputError, write_records
    from rummy_env.errors import printable
    from rummy_env.inputs import integer
    from rummy_env.records import transcript, write_gif

    if game is not None:
        integer("--game", game, 1, 10**9)
    if not web:
        flags.warn_if_given("--web", agent=agent, port=port, no_browser=no_browser)
    if save and not (gif or web):
        flags.warn_if_given("--gif, --web or the printed game", deal=deal, seat=seat)
    if save and Path(save).resolve() == Path(file).resolve():
        raise InputError("--save names the file that is being read: choose another")

    games = partial(read_games, file, game, only_forfeits=forfeits)
    if gif:  # before --save, which a second try would repeat
        _, first = next(games())
        frames = write_gif(first, gif, seat, deal)
        print(f"Wrote {frames} frames to {printable(gif)}")
    if save:
        write_records(save, (record for _, record in games()))
    if web:
        from rummy_app.web.archive import Archive
        from rummy_app.web.server import serve

        advisers = list(map(str, agent or ()))
        archive = Archive(Path(file), game, only_forfeits=forfeits)
        serve(archive.routes(advisers, seat, deal), port, open_browser=not no_browser)
    if not (gif or save or web):
        for number, record in games():
            lines = list(transcript(record, seat, deal, colour=sys.stdout.isatty()))
            print(f"Game {number} ({record.rules})\n", *lines, "", sep="\n")
