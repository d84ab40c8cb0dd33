"""The folder in which `rummy play` saves its matches."""

import contextlib
import functools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rummy_app.table.saved_match import NAME_PATTERN
from rummy_env import InputError, Record, read_records

MAX_LISTED = 200


class Shelf(Mapping[str, Record]):
    """The saved matches by name. It lists the newest that can be read, newest first."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path_of(self, name: str) -> Path:
        return self.folder / f"{name}.jsonl"

    def __getitem__(self, name: str) -> Record:
        """KeyError if there is no such match, and InputError if its file is damaged."""
        if re.fullmatch(NAME_PATTERN, name) and (path := self.path_of(name)).is_file():
            state = path.stat()
            if record := _read(path, state.st_mtime_ns, state.st_size):
                return record
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        names = (path.stem for path in self.folder.glob("*.jsonl"))
        saved = (name for name in names if re.fullmatch(NAME_PATTERN, name))
        for name in sorted(saved, reverse=True)[:MAX_LISTED]:
            with contextlib.suppress(InputError):
                if name in self:
                    yield name

    def __len__(self) -> int:
        return sum(1 for _ in self)


class FinishedMatches(Shelf):
    """Only these may be replayed and reviewed, since a replay shows every hand."""

    def __getitem__(self, name: str) -> Record:
        if not (record := super().__getitem__(name)).game().over:
            raise KeyError(name)
        return record


@functools.lru_cache(maxsize=2 * MAX_LISTED)
def _read(path: Path, *version: int) -> Record | None:
    return next(read_records(path), None)
