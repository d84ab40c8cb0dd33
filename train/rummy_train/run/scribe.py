"""What the leader of a run writes as it trains: to the terminal, the logs and checkpoints."""

from collections.abc import Mapping
from typing import Any

from rummy_train.league.ladder import Ladder
from rummy_train.run.display import Display, Standing
from rummy_train.run.folder import RunFolder
from rummy_train.run.logs import Logs

CHART_SECONDS = 180  # drawing takes seconds, for which every process waits


class Scribe:
    def __init__(
        self, folder: RunFolder, state: Mapping[str, Any], sides: int, display: Display
    ) -> None:
        self.logs = Logs(folder.path, state.get("steps", 0), state.get("unwritten_progress", ()))
        self.display = display
        self._folder, self._sides = folder, sides
        self._charted: float = state.get("seconds", 0.0)

    def snapshot(self, run: Standing, name: str) -> None:
        self.logs.evaluation(run.ladder, name)
        self.display.snapshot(run, name)
        if run.progress < 1 and run.seconds - self._charted > CHART_SECONDS:
            self._charted = run.seconds
            self.logs.standings(run.ladder, self._sides)

    def save(self, state: dict[str, Any], models: Mapping[str, bytes], best: str) -> None:
        self._folder.save(
            state | {"unwritten_progress": self.logs.progress.unwritten}, models, best
        )

    def finish(self, ladder: Ladder) -> None:
        if ladder.best:
            self.logs.standings(ladder, self._sides)
        self.logs.finish()
