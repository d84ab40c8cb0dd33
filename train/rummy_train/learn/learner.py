"""What a run asks of a learning algorithm."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol, runtime_checkable

from rummy_env.inputs import integer


@runtime_checkable
class Learner(Protocol):
    """A learning algorithm that `train` can drive. The run calls `collect` and `update` in turn.

    The run builds it in each process as `Learner(network, games, **others)`, from the network on
    its device, that process's `SelfPlayGames`, and the other keys of the config's `[learner]`
    section. The run judges, saves and exports the network, whose agent plays the legal action with
    the highest score.
    """

    def collect(self) -> int:
        """Play in the games, and keep what there is to learn from.

        Return the number of decisions that were made. With 0, the run saves and stops.
        """

    def update(self, progress: float) -> Mapping[str, float]:
        """Train the network. Use `optimize`, which keeps the processes of a run in step.

        `progress` rises from 0 to 1 over this learner's part of the run. Return figures for
        TensorBoard, of which `loss` also goes into `progress.csv`.
        """

    def state_dict(self) -> dict[str, Any]:
        """What a checkpoint must keep besides the network, as tensors and plain Python data."""

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a saved state. At each checkpoint, all processes are given the first one's."""


def updates(
    learner: Learner, progress: Callable[[], float], goes_on: Callable[[], bool]
) -> Iterator[tuple[int, Mapping[str, float]]]:
    """The one training loop. It gives each update's decisions in all processes, and its figures.

    It ends once any process does not go on, or collects nothing.
    """
    from rummy_train.learn import replicas  # it imports torch

    while replicas.all_agree(goes_on()):
        collected = integer("what the learner's collect() returns", learner.collect(), 0, 10**9)
        if not all(decisions := replicas.gather(collected)):
            return
        yield sum(decisions), learner.update(progress())
