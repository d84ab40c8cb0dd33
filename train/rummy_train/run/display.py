"""What a run shows in the terminal while it trains."""

from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from rummy_agents.arena import describe_rating
from rummy_env.errors import printable
from rummy_train.learn import replicas
from rummy_train.run.state import EASING, RunState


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
        if state.schedule > state.due_schedule + EASING:
            self._console.print(
                f"The learning rate climbs back by {EASING:.0%} an update, to suit the new budget."
            )
        self._shown_changes = sum(change["steps"] < state.steps for change in state.changes)
        text = TextColumn("{task.description}")
        columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), text
        self.bar = Progress(*columns, console=self._console, transient=True, refresh_per_second=2)
        self._task = self.bar.add_task("setting up", total=1)

    def update(self, is_exploiting: bool = False) -> None:
        state = self._state
        text = f"{state.steps:,} decisions, {state.steps / state.seconds:,.0f} a second"
        if state.progress >= 1:
            text = "judging the result"
        elif is_exploiting:
            text += ", training an exploiter"
        elif state.is_imitating:
            text += ", imitating"
        self.bar.update(self._task, completed=state.progress, description=text)

    def changes(self) -> None:
        for change in self._state.changes[self._shown_changes :]:
            self._say("{setting} changes from {old} to {new}".format_map(change))
        self._shown_changes = len(self._state.changes)

    def snapshot(self) -> None:
        population = self._state.population
        rates = (f"{name} {rate:.0%}" for name, rate in population.latest("win_rate").items())
        line = f"wins against {', '.join(rates)}"
        if strength := population.strength.get(population.newest):
            interval = strength["low"], strength["high"]
            line += "; rated {} ({})".format(*describe_rating(strength["rating"], interval))
        if (points := population.exploitability_of(population.newest)) is not None:
            line += f"; exploitable by {points:.2f} points a deal"
        if population.best == population.newest:
            line += "  (new best)"
        self._say(line)

    def exploiter(self) -> None:
        *_, last = self._state.population.exploiters.values()
        self._say(f"an exploiter wins {last['win_rate']:.0%} against the best")

    def _say(self, news: str) -> None:
        minutes, seconds = divmod(round(self._state.seconds), 60)
        moment = f"{minutes:3}:{seconds:02}  {self._state.steps:>11,} decisions"
        self._console.print(f"{moment}  {printable(news)}")
