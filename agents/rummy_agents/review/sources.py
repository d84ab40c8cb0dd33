"""The games in a file of records, a tournament's folder, or a folder of such files."""

import itertools
from collections.abc import Iterable
from pathlib import Path

from rummy_agents.arena import stored_records
from rummy_agents.arena.play.store import FILE
from rummy_env import InputError, Record, read_records
from rummy_env.errors import printable
from rummy_env.inputs.files import PathLike


def games_in(path: PathLike, number: int | None = None) -> dict[int, Record]:
    """All the games, or just one, by their numbers from 1; InputError if there is none."""
    path, skipped = Path(path), (number or 1) - 1
    games: Iterable[tuple[int, Record]]
    if (path / FILE).is_file():
        games = stored_records(path, number)
    elif path.is_dir():
        records = itertools.chain.from_iterable(map(read_records, sorted(path.glob("*.jsonl"))))
        games = itertools.islice(enumerate(records, start=1), skipped, None)
    else:
        games = enumerate(read_records(path, skipped), start=skipped + 1)
    if not (found := dict(itertools.islice(games, number and 1))):
        what = f"fewer than {number} games" if skipped else "no games"
        raise InputError(f"{printable(path)} holds {what}")
    return found
