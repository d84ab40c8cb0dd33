"""The games in a file of records, a tournament's folder, or a folder of such files."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rummy_agents.arena import stored_records
from rummy_agents.arena.play import transcripts
from rummy_agents.arena.play.store import has_store, open_store
from rummy_env import InputError, Record
from rummy_env.errors import printable
from rummy_env.inputs import PathLike
from rummy_env.records import count_records, pick_records

Games = Iterator[tuple[int, Record]]


def games_in(path: PathLike, number: int | None = None, only_forfeits: bool = False) -> Games:
    """All the games, or just one, with their numbers from 1; InputError if there is none."""
    path = Path(path)
    games: Games
    if has_store(path):
        games = stored_records(path, number, only_forfeits=only_forfeits)
    elif only_forfeits:
        raise InputError("--forfeits needs a tournament's folder")
    else:
        games = _in_files(path, range(1, sys.maxsize) if number is None else [number])
    if (first := next(games, None)) is None:
        what = "no games" if number is None else f"fewer than {number} games"
        raise InputError(f"{printable(path)} holds {'no such forfeit' if only_forfeits else what}")
    return itertools.chain([first], games if number is None else ())


def spaced_games_in(path: PathLike, most: int) -> Games:
    """Up to that many, evenly spaced: a tournament's first games would miss most of its agents."""
    path = Path(path)
    if has_store(path):
        with open_store(path, create=False) as store:
            total = store.game_count()
    else:
        total = sum(map(count_records, _files_at(path)))
    if total <= most:
        return games_in(path)
    numbers = [1 + step * total // most for step in range(most)]
    if has_store(path):
        return itertools.chain.from_iterable(stored_records(path, number) for number in numbers)
    return _in_files(path, numbers)


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [
        file for file in sorted(path.glob("*.jsonl")) if not file.name.endswith(transcripts.FILE)
    ]


def _in_files(path: Path, numbers: Sequence[int]) -> Games:
    """The games of these numbers, which run on from file to file. No others are replayed."""
    first, files = 1, _files_at(path)
    for file in files:
        for place, record in pick_records(file, _shifted(numbers, first)):
            yield first + place, record
        if file is not files[-1]:  # a single file may be a pipe, which can be read only once
            first += count_records(file)


def _shifted(numbers: Sequence[int], first: int) -> range | set[int]:
    if isinstance(numbers, range):
        return range(numbers.start - first, numbers.stop - first)
    return {number - first for number in numbers}
