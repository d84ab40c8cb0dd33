"""progress.csv, which gains a row with each update."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from rummy_env.errors import printable
from rummy_env.inputs import write_atomically
from rummy_train.run.failures import WriteFailure, writing

PPO_COLUMNS = (
    *("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction"),
    *("explained_variance", "learning_rate"),
)
_HEADER = ["steps", "seconds", "env_seconds", *PPO_COLUMNS]


class ProgressFile:
    def __init__(self, path: Path, steps: int, unwritten: Iterable[list[str]]) -> None:
        """Go on from the checkpoint at `steps`, whose `unwritten` rows the file may lack."""
        self.unwritten = list(unwritten)
        self._path, self._steps = path, steps
        self._may_append = False  # after a kill or a failure, it may end in stale or torn rows

    def add(self, steps: int, figures: Iterable[float]) -> None:
        self.unwritten.append([str(steps), *(f"{figure:.6g}" for figure in figures)])

    def write(self) -> None:
        """Bring the file up to date. On a WriteFailure, the rows wait for the next call."""
        may_append, self._may_append = self._may_append, False
        with writing(self._path):
            if may_append and self._path.exists():
                with self._path.open("ab") as file:
                    file.write(_encoded(self.unwritten))
            else:
                rows = [_HEADER, *self._sound_rows(), *self.unwritten]
                write_atomically(self._path, _encoded(rows))
        if self.unwritten:
            self._steps = int(self.unwritten[-1][0])
        self.unwritten, self._may_append = [], True

    def _sound_rows(self) -> list[list[str]]:
        if not self._path.exists():
            return []
        foreign = WriteFailure(f"{printable(self._path)}: another program rewrote it; move it away")
        try:
            with self._path.open(encoding="utf-8-sig", newline="") as file:
                header, *rows = list(csv.reader(file)) or [_HEADER]
        except (UnicodeError, csv.Error):
            raise foreign from None
        if header != _HEADER:
            raise foreign
        last = min([self._steps, *(int(row[0]) - 1 for row in self.unwritten[:1])])
        whole = (row for row in rows if len(row) == len(_HEADER) and row[0].isdecimal())
        return [row for row in whole if int(row[0]) <= last]


def updates_after(path: Path, seconds: float) -> int:
    """How many of the file's updates ended after that much training, as far as it can be read."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            whole = [row for row in csv.reader(file) if len(row) == len(_HEADER)]
        return sum(float(row[1]) > seconds for row in whole[1:])
    except (OSError, ValueError, csv.Error):
        return 0


def _encoded(rows: Iterable[Sequence[str]]) -> bytes:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
