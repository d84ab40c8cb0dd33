"""How a run ended."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rummy_agents.arena import AgentScore, Pace, Scores, block_seed, describe_endings
from rummy_agents.networks import Neural
from rummy_agents.tables import Printable, Table
from rummy_env.formats.runs import BEST_AGENT
from rummy_train.config import TrainConfig
from rummy_train.failures import resume_command
from rummy_train.league.judging import judge
from rummy_train.league.roster import Roster
from rummy_train.run.state import RunState

_FINAL_STREAM = -1000  # neither training nor choosing the best agent uses these deals
_SELF_PLAY_MATCHES = 200  # enough to show the pace


@dataclass(frozen=True)
class SelfPlay:
    """How the best agent's deals go against itself, which is where stalling shows."""

    pace: Pace | None
    endings: dict[str, int]


@dataclass(frozen=True)
class RunResult(Printable):
    """How a call of `train` ended. It prints as a table.

    Attributes:
        steps: The learner's decisions in the whole run so far.
        seconds: The whole run's training time so far.
        finished: False after Ctrl-C, or if a callback stopped the run. It then has no scores.
        scores: The best agent's result against each baseline.
        matches: The number of matches behind each score.
        paces: How long the deals lasted against each baseline.
        self_play: The `pace` and the `endings` of the best agent's deals against itself.
        best_steps: The decisions behind the best agent, which need not be the last snapshot.
        exploitability: The best agent's exact exploitability in points a deal, if the game is
            small enough for that.
        no_winner: The greatest share of its matches against one baseline that nobody won.
    """

    folder: Path
    steps: int
    seconds: float
    finished: bool
    scores: dict[str, AgentScore]
    matches: int
    paces: dict[str, Pace | None] = field(default_factory=dict)
    self_play: SelfPlay | None = None
    best_steps: int = 0
    exploitability: float | None = None
    no_winner: float = 0.0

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
        yield Table(("against", *AgentScore.HEADINGS, *Pace.HEADINGS), map(self._row, self.scores))
        if self.self_play and self.self_play.pace:
            yield f"Against itself: {self.self_play.pace}."
            yield describe_endings(self.self_play.endings)
        if self.exploitability is not None:
            yield f"Exact exploitability: {self.exploitability:.3f} points a deal."
        yield f"Agent:   {self.folder / BEST_AGENT}"
        yield f"Curves:  {self.folder / 'learning-curve.png'}"

    def _row(self, baseline: str) -> tuple[str, ...]:
        pace = self.paces.get(baseline)
        return baseline, *self.scores[baseline].cells(), *(pace.cells() if pace else ("", ""))


def measure(state: RunState, roster: Roster, folder: Path) -> RunResult:
    """If the run is over, play its best snapshot on fresh deals: each baseline, and itself."""
    rules, best = state.config.rules, state.population.best
    matches = state.config.evaluation.final_matches
    matches += -matches % rules.sides  # the same cards are played from every side
    if state.progress < 1:
        return RunResult(folder, state.steps, state.seconds, False, {}, matches)
    if not state.population.steps[best]:
        warnings.warn(
            "no snapshot beat the network that the run started from, so that is still the best "
            "agent: train for longer",
            stacklevel=4,
        )
    agent, seed = Neural(state.population.best_model), block_seed(state.config.seed, _FINAL_STREAM)
    baselines = roster.baselines(state.config.evaluation.baselines)
    against, no_winner = final_scores(agent, baselines, state.config)
    own = judge(agent, agent, rules, seed, min(matches, _SELF_PLAY_MATCHES))
    return RunResult(
        folder,
        state.steps,
        state.seconds,
        finished=True,
        scores={name: scores.of_agent(0, best) for name, scores in against.items()},
        matches=matches,
        paces={name: scores.pace for name, scores in against.items()},
        self_play=SelfPlay(own.pace, own.endings_by_name()),
        best_steps=state.population.steps[best],
        exploitability=state.population.exploitability_of(best),
        no_winner=no_winner,
    )


def final_scores(
    agent: Neural, baselines: dict[str, Any], config: TrainConfig
) -> tuple[dict[str, Scores], float]:
    """Against each baseline, and the greatest share of one's matches that nobody won."""
    seed, matches = block_seed(config.seed, _FINAL_STREAM), config.evaluation.final_matches
    against = {
        name: judge(agent, one, config.rules, seed, matches) for name, one in baselines.items()
    }
    return against, max((one.truncated / one.matches for one in against.values()), default=0)
