"""How a run ended."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rummy_agents.arena.statistics.scores import SCORE_HEADINGS, AgentScore
from rummy_agents.tables import Printable, Table
from rummy_train.run.failures import resume_command


@dataclass(frozen=True)
class RunResult(Printable):
    """How a call of `train` ended. It prints as a table."""

    folder: Path
    steps: int
    seconds: float
    finished: bool  # false after Ctrl-C, or if a callback stopped it
    scores: dict[str, AgentScore]  # the best agent's, against each baseline
    matches: int  # behind each score

    def _parts(self) -> Iterator[str | Table]:
        if not self.finished:
            yield f"Stopped and saved after {self.steps:,} decisions. To continue:"
            yield f"  {resume_command(self.folder)}"
            return
        yield (
            f"Trained on {self.steps:,} decisions in {self.seconds:.0f} seconds. "
            f"The best agent, over {self.matches:,} fresh matches against each baseline:"
        )
        rows = ((name, *score.cells()) for name, score in self.scores.items())
        yield Table(("against", *SCORE_HEADINGS), rows)
        yield f"Agent:   {self.folder / 'best.onnx'}"
        yield f"Curves:  {self.folder / 'learning-curve.png'}"
