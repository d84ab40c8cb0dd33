"""The games in a file of records, a tournament's folder, or a folder of such files."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from rummy_agents.arena import stored_records
from rummy_agents.arena.play.store import FILE
from rummy_env import Record, read_records
from rummy_env.inputs.files import PathLike


def games_in(path: PathLike) -> Iterator[tuple[int, Record]]:
    """Each game with its number, as `rummy replay --game` counts."""
    if not (path := Path(path)).is_dir():
        return enumerate(read_records(path), start=1)
    if (path / FILE).exists() or not (files := sorted(path.glob("*.jsonl"))):
        return stored_records(path)
    return enumerate(itertools.chain.from_iterable(map(read_records, files)), start=1)
