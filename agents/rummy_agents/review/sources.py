"""The games in a file of records, a tournament's folder, or a folder of such files."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from rummy_agents.arena import stored_records
from rummy_agents.arena.play.store import FILE
from rummy_env import InputError, Record, read_records
from rummy_env.errors import printable
from rummy_env.inputs.files import PathLike


def games_in(
    path: PathLike, number: int | None = None, only_forfeits: bool = False
) -> Iterator[tuple[int, Record]]:
    """All the games, or just one, with their numbers from 1; InputError if there is none."""
    path, skipped = Path(path), (number or 1) - 1
    games: Iterator[tuple[int, Record]]
    if (path / FILE).is_file():
        games = stored_records(path, number, only_forfeits=only_forfeits)
    elif only_forfeits:
        raise InputError("--forfeits needs a tournament's folder")
    elif path.is_dir():  # as `rummy play` fills it
        records = itertools.chain.from_iterable(map(read_records, sorted(path.glob("*.jsonl"))))
        games = itertools.islice(enumerate(records, start=1), skipped, None)
    else:
        games = enumerate(read_records(path, skipped), start=skipped + 1)
    if (first := next(games, None)) is None:
        what = "no games" if number is None else f"fewer than {number} games"
        raise InputError(f"{printable(path)} holds {'no such forfeit' if only_forfeits else what}")
    return itertools.chain([first], games if number is None else ())
