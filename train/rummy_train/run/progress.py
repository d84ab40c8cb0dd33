"""progress.csv, which gains a row with each update."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rummy_env.inputs import write_atomically

PROGRESS = "progress.csv"


class ProgressFile:
    def __init__(
        self, folder: Path, columns: Sequence[str], steps: int, unwritten: list[list[str]]
    ) -> None:
        """Go on from the checkpoint at `steps`. `unwritten` always has the rows that may lack."""
        self._path, self._header = folder / PROGRESS, ["steps", "seconds", "env_seconds", *columns]
        self._steps, self._unwritten = steps, unwritten
        self._may_append = False  # after a kill or a failure, it may end in stale or torn rows

    def add(self, steps: int, figures: Iterable[float]) -> None:
        self._unwritten.append([str(steps), *(f"{figure:.6g}" for figure in figures)])

    def write(self) -> None:
        """Bring the file up to date. If that fails, the rows wait for the next call."""
        may_append, self._may_append = self._may_append, False
        if may_append and self._path.exists():
            with self._path.open("ab") as file:
                file.write(_encoded(self._unwritten))
        else:
            rows = [self._header, *self._sound_rows(), *self._unwritten]
            write_atomically(self._path, _encoded(rows))
        if self._unwritten:
            self._steps = int(self._unwritten[-1][0])
        self._unwritten.clear()
        self._may_append = True

    def _sound_rows(self) -> list[list[str]]:
        header, *rows = _whole_rows(self._path) or [self._header]
        if header != self._header[: max(len(header), 4)]:
            raise OSError("another program rewrote it; move it away")
        rows = [row + ["nan"] * (len(self._header) - len(row)) for row in rows]  # newer columns
        last = self._steps
        if self._unwritten:
            last = min(last, int(self._unwritten[0][0]) - 1)
        return [row for row in rows if row[0].isdecimal() and int(row[0]) <= last]


def updates_after(folder: Path, seconds: float) -> int:
    """How many logged updates ended after that much training, as far as the file can be read."""
    try:
        return sum(float(row[1]) > seconds for row in _whole_rows(folder / PROGRESS)[1:])
    except (OSError, ValueError, IndexError):
        return 0


def _whole_rows(path: Path) -> list[list[str]]:
    """The header, and the rows that are as long."""
    if not path.exists():
        return []
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    rows = [[cell.strip('"') for cell in line.split(",")] for line in lines]
    return [row for row in rows if len(row) == len(rows[0])]


def _encoded(rows: Iterable[Sequence[str]]) -> bytes:
    """Names of columns and numbers need no quotes."""
    return "".join(",".join(row) + "\n" for row in rows).encode()
