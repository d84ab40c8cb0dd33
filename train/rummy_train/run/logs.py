"""A run's numbers, for TensorBoard and as CSV."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from rummy_agents.arena.reports.spreadsheet import csv_text
from rummy_env.inputs.files import write_atomically
from rummy_train.league.ladder import Ladder

PPO_COLUMNS = (
    *("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction"),
    *("explained_variance", "learning_rate"),
)
_PROGRESS = ("steps", "seconds", "env_seconds", *PPO_COLUMNS)
_EVALUATIONS = (
    *("snapshot", "steps", "opponent", "matches", "win_rate", "low", "high", "points_per_deal"),
)


class Logs:
    def __init__(self, folder: Path, steps: int) -> None:
        """Open the logs, dropping whatever a killed run wrote after its checkpoint at `steps`."""
        self._folder = folder
        self._board = SummaryWriter(str(folder / "tensorboard"), purge_step=steps + 1)
        path = folder / "progress.csv"
        lines = path.read_text(errors="replace").splitlines() if path.exists() else []
        whole_rows = [row for row in csv.reader(lines) if len(row) == len(_PROGRESS)]
        kept = [row for row in whole_rows if row[0].isdigit() and int(row[0]) <= steps]
        write_atomically(path, "".join(",".join(row) + "\n" for row in [_PROGRESS, *kept]).encode())
        self._progress = path.open("a", buffering=1)

    def update(
        self, steps: int, seconds: float, env_seconds: float, ppo: Mapping[str, Any]
    ) -> None:
        values = [float(ppo[f"train/{column}"]) for column in PPO_COLUMNS]
        self._progress.write(
            ",".join([str(steps), *(f"{v:.6g}" for v in (seconds, env_seconds, *values))]) + "\n"
        )
        for column, value in zip(PPO_COLUMNS, values, strict=True):
            self._board.add_scalar(f"train/{column}", value, steps)

    def evaluation(self, ladder: Ladder, snapshot: str) -> None:
        for row in ladder.results:
            if row["snapshot"] == snapshot and row["opponent"] not in ladder.steps:
                for column in ("win_rate", "points_per_deal"):
                    self._board.add_scalar(f"{column}/{row['opponent']}", row[column], row["steps"])
        self._board.flush()
        rows = [[row[column] for column in _EVALUATIONS] for row in ladder.results]
        write_atomically(self._folder / "evaluations.csv", csv_text(_EVALUATIONS, rows).encode())

    def close(self) -> None:
        self._board.close()
        self._progress.close()
