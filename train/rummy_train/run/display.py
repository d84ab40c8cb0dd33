"""What a run shows in the terminal while it trains."""

from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from rummy_env.errors import printable
from rummy_train.learn import replicas
from rummy_train.run.state import RunState


class Display:
    def __init__(self, state: RunState, folder: Path, device: str, quiet: bool) -> None:
        self._state, config = state, state.config
        self._console = Console(
            stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True
        )
        budget = f"{config.steps:,} decisions" if config.steps else f"{config.minutes:g} minutes"
        if replicas.count() > 1:
            device += f" in {replicas.count()} processes"
        self._console.print(
            f"Training for {budget} on {device} ({config.rules}; seed {config.seed}) "
            f"into {printable(folder)}"
        )
        text = TextColumn("{task.description}")
        columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), text
        self.bar = Progress(*columns, console=self._console, transient=True, refresh_per_second=2)
        self._task = self.bar.add_task("setting up", total=1)

    def update(self) -> None:
        state = self._state
        text = f"{state.steps:,} decisions, {state.steps / state.seconds:,.0f} a second"
        if state.progress >= 1:
            text = "judging the result"
        elif state.is_imitating:
            text += ", imitating"
        self.bar.update(self._task, completed=state.progress, description=text)

    def snapshot(self) -> None:
        state, ladder = self._state, self._state.ladder
        minutes, seconds = divmod(round(state.seconds), 60)
        rates = (
            f"{printable(name)} {rate:.0%}" for name, rate in ladder.latest("win_rate").items()
        )
        line = f"{minutes:3}:{seconds:02}  {state.steps:>11,} decisions  wins against "
        note = "  (new best)" if ladder.steps[ladder.best] == state.steps else ""
        if (points := ladder.latest_exploitability) is not None:
            note = f"; exploitable by {points:.2f} points a deal{note}"
        self._console.print(line + ", ".join(rates) + note)
