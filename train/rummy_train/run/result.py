"""How a run ended."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rummy_agents.arena import PACE_HEADINGS, SCORE_HEADINGS, AgentScore, Pace, describe_endings
from rummy_agents.tables import Printable, Table
from rummy_train.run.failures import resume_command


@dataclass(frozen=True)
class SelfPlay:
    """How the best agent's deals go against itself, which is where stalling shows."""

    pace: Pace | None
    endings: dict[str, int]


@dataclass(frozen=True)
class RunResult(Printable):
    """How a call of `train` ended. It prints as a table."""

    folder: Path
    steps: int
    seconds: float
    finished: bool  # false after Ctrl-C, or if a callback stopped it
    scores: dict[str, AgentScore]  # the best agent's, against each baseline
    matches: int  # behind each score
    paces: dict[str, Pace | None] = field(default_factory=dict)  # against each baseline
    self_play: SelfPlay | None = None
    best_steps: int = 0  # the decisions behind the best agent, which need not be the last snapshot

    def _parts(self) -> Iterator[str | Table]:
        if not self.finished:
            yield f"Stopped and saved after {self.steps:,} decisions. To continue:"
            yield f"  {resume_command(self.folder)}"
            return
        yield (
            f"Trained on {self.steps:,} decisions in {self.seconds:.0f} seconds. "
            f"The best agent, made after {self.best_steps:,}, in {self.matches:,} fresh matches "
            "against each baseline:"
        )
        yield Table(("against", *SCORE_HEADINGS, *PACE_HEADINGS), map(self._row, self.scores))
        if self.self_play and self.self_play.pace:
            yield f"Against itself: {self.self_play.pace}."
            yield describe_endings(self.self_play.endings)
        yield f"Agent:   {self.folder / 'best.onnx'}"
        yield f"Curves:  {self.folder / 'learning-curve.png'}"

    def _row(self, baseline: str) -> tuple[str, ...]:
        pace = self.paces.get(baseline)
        return baseline, *self.scores[baseline].cells(), *(pace.cells() if pace else ("", ""))
