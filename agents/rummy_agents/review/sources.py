"""The games in a file of records, a tournament's folder, or a folder of such files."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rummy_agents.arena import (
    TRANSCRIPTS_FILE,
    count_stored_matches,
    stored_outcomes,
    stored_records,
)
from rummy_env import InputError, Record
from rummy_env.errors import printable
from rummy_env.inputs import PathLike, integer
from rummy_env.records import Outcome, count_records, pick_records, read_outcomes

Games = Iterator[tuple[int, Record]]


def read_games(
    path: PathLike,
    number: int | None = None,
    *,
    most: int | None = None,
    only_forfeits: bool = False,
) -> Games:
    """Yield stored matches, each as its number from 1 and its record.

    If there is none, `InputError` is raised at once.

    Args:
        path: A file of records, a folder of such files, or a tournament's folder.
        number: Read only the match of this number.
        most: Read at most this many. They are evenly spaced, since a tournament's first matches
            would miss most of its agents.
        only_forfeits: Read only the matches of a tournament that ended in a forfeit.
    """
    path = Path(path)
    stored = count_stored_matches(path)  # None if it is no tournament's folder
    numbers = None if number is None else [integer("number", number, 1, sys.maxsize)]
    if number is None and most is not None:
        total = sum(map(count_records, _files_at(path))) if stored is None else stored
        if total > integer("most", most, 1, sys.maxsize):
            numbers = [1 + step * total // most for step in range(most)]
    games: Games
    if stored is not None:
        wanted: Sequence[int | None] = numbers or [None]
        parts = (stored_records(path, one, only_forfeits=only_forfeits) for one in wanted)
        games = itertools.chain.from_iterable(parts)
    elif only_forfeits:
        raise InputError("--forfeits needs a tournament's folder")
    else:
        games = _in_files(path, numbers or range(1, sys.maxsize))
    if (first := next(games, None)) is None:
        what = "no games" if number is None else f"fewer than {number} games"
        raise InputError(f"{printable(path)} holds {'no such forfeit' if only_forfeits else what}")
    return itertools.chain([first], games if number is None else ())


def list_games(path: PathLike) -> dict[int, Outcome]:
    """How each stored match ended, by the number that `read_games` takes. None is replayed.

    Args:
        path: A file of records, a folder of such files, or a tournament's folder.
    """
    if count_stored_matches(path) is not None:
        return dict(stored_outcomes(path))
    outcomes = itertools.chain.from_iterable(map(read_outcomes, _files_at(Path(path))))
    return dict(enumerate(outcomes, start=1))


def files_of_games(path: Path) -> list[Path]:
    """Where `read_games` looks, in order: at the path itself, or at each file of records in it."""
    return [path] if count_stored_matches(path) is not None else _files_at(path)


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(path.glob("*.jsonl"))
    return [file for file in files if not file.name.endswith(TRANSCRIPTS_FILE)]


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
