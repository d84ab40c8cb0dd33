"""`rummy replay`."""

import itertools
import sys
from argparse import Namespace
from collections.abc import Iterator

from rummy_env import InputError, Record, read_records
from rummy_env.errors import printable
from rummy_env.render.replay import transcript, write_gif
from rummy_env.schema import whole


def run(arguments: Namespace) -> None:
    games = _chosen_games(arguments)
    if arguments.gif:
        frames = write_gif(next(games)[1], arguments.gif, arguments.seat, arguments.deal)
        print(f"Wrote {frames} frames to {printable(arguments.gif)}")
        return
    for number, record in games:
        lines = list(transcript(record, arguments.seat, arguments.deal, sys.stdout.isatty()))
        print(f"Game {number} ({record.rules})\n", *lines, "", sep="\n")


def _chosen_games(arguments: Namespace) -> Iterator[tuple[int, Record]]:
    games = enumerate(read_records(arguments.file), start=1)
    if arguments.game is not None:
        wanted = whole("--game", arguments.game, 1, 10**9)
        games = itertools.islice(games, wanted - 1, wanted)  # type: ignore[assignment]
    first = next(games, None)
    if first is None:
        what = "no games" if arguments.game is None else f"fewer than {arguments.game} games"
        raise InputError(f"{printable(arguments.file)} holds {what}")
    return itertools.chain([first], games)
