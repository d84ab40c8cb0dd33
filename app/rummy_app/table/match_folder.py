"""The folder in which `rummy play` saves its matches."""

import contextlib
import functools
import re
import secrets
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from rummy_env import InputError, Record, read_records
from rummy_env.inputs import PathLike

MAX_LISTED = 200
_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{12}")


class MatchFolder(Mapping[str, Record]):
    """The saved matches by name. It lists the newest that can be read, newest first."""

    def __init__(self, folder: PathLike) -> None:
        self._folder = Path(folder)

    def path_of(self, name: str) -> Path:
        return self._folder / f"{name}.jsonl"

    def new_path(self) -> Path:
        return self.path_of(f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(6)}")

    def __getitem__(self, name: str) -> Record:
        """KeyError if there is no such match, and InputError if its file is damaged."""
        path = self.path_of(name)
        if _NAME.fullmatch(name) and path.is_file():
            state = path.stat()
            if record := _read(path, version=(state.st_mtime_ns, state.st_size)):
                return record
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        names = [path.stem for path in self._folder.glob("*.jsonl") if _NAME.fullmatch(path.stem)]
        for name in sorted(names, reverse=True)[:MAX_LISTED]:
            with contextlib.suppress(InputError):
                if name in self:
                    yield name

    def __len__(self) -> int:
        return sum(1 for _ in self)


class FinishedMatches(MatchFolder):
    """Only these may be replayed and reviewed, since a replay shows every hand."""

    def __getitem__(self, name: str) -> Record:
        record = super().__getitem__(name)
        if not record.game().over:
            raise KeyError(name)
        return record


@functools.lru_cache(maxsize=2 * MAX_LISTED)
def _read(path: Path, version: tuple[int, int]) -> Record | None:
    """`version` only keeps a changed file out of the cache."""
    return next(read_records(path), None)
