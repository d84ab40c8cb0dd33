"""What a run shows in the terminal while it trains."""

from pathlib import Path
from typing import Any, Protocol, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from rummy_env.errors import printable
from rummy_train.config import TrainConfig


class Standing(Protocol):
    """How far a run has come."""

    steps: int
    seconds: float
    ladder: Any

    @property
    def progress(self) -> float: ...
    @property
    def is_imitating(self) -> bool: ...


class Display:
    def __init__(
        self, config: TrainConfig, folder: Path, device: str, processes: int, quiet: bool
    ) -> None:
        self._console = Console(
            stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True
        )
        budget = f"{config.steps:,} decisions" if config.steps else f"{config.minutes:g} minutes"
        place = device + f" in {processes} processes" * (processes > 1)
        self._console.print(
            f"Training for {budget} on {place} ({config.rules}; seed {config.seed}) "
            f"into {printable(folder)}"
        )
        columns = (BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
        self._bar = Progress(
            *columns,
            TextColumn("{task.description}"),
            console=self._console,
            transient=True,
            refresh_per_second=2,
        )
        self._task = self._bar.add_task("setting up", total=1)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: Any) -> None:
        self._bar.stop()

    def update(self, run: Standing) -> None:
        speed = f"{run.steps:,} decisions, {run.steps / run.seconds:,.0f} a second"
        speed += ", imitating" * run.is_imitating
        text = speed if run.progress < 1 else "judging the result"
        self._bar.update(self._task, completed=run.progress, description=text)

    def snapshot(self, run: Standing, name: str) -> None:
        ladder = run.ladder
        rates = ", ".join(
            f"{printable(row['opponent'])} {row['win_rate']:.0%}"
            for row in ladder.results
            if row["snapshot"] == name and row["opponent"] not in ladder.steps
        )
        minutes, seconds = divmod(round(run.seconds), 60)
        self._console.print(
            f"{minutes:3}:{seconds:02}  {run.steps:>11,} decisions  wins against {rates}"
            + "  (new best)" * (ladder.best == name)
        )
