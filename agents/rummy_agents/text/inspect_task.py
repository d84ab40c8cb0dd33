"""The puzzles as a task for Inspect. It needs the `inspect` extra."""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    Score,
    Scorer,
    Target,
    accuracy,
    grouped,
    scorer,
    stderr,
)
from inspect_ai.solver import TaskState, generate

from rummy_agents.text.answers import read_moves
from rummy_agents.text.puzzles import make_puzzles, points_lost, read_puzzles


@task
def rummy_puzzles(count: int = 200, seed: int = 0, file: str | None = None) -> Task:
    """That many new puzzles, or those of a `file`."""
    samples = [
        Sample(puzzle["prompt"], target=", ".join(puzzle["solution"]), metadata=puzzle)
        for puzzle in (read_puzzles(file) if file else make_puzzles(count, seed))
    ]
    return Task(samples, solver=generate(), scorer=best_turn())


@scorer(metrics=[grouped(accuracy(), "kind"), stderr()])
def best_turn() -> Scorer:
    """The target is only one of the best turns, so an answer is marked by playing it."""

    async def score(state: TaskState, target: Target) -> Score:
        answer = state.output.completion
        lost = points_lost(answer, state.metadata)
        return Score(
            value=CORRECT if lost == 0 else INCORRECT,
            answer=", ".join(read_moves(answer)),
            explanation="no whole legal turn" if lost is None else f"it loses {lost} points",
        )

    return score
