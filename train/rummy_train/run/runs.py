"""A run from start to finish: check, train, and judge the result on fresh deals."""

import dataclasses
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

import rummy_agents
from rummy_agents.arena.head_to_head import head_to_head
from rummy_agents.arena.play.blocks import block_seed
from rummy_agents.arena.statistics.scores import SCORE_HEADINGS, AgentScore
from rummy_agents.champion import Champion
from rummy_agents.networks.neural import Neural
from rummy_agents.tables import Printable, Table
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.inputs.files import PathLike, error_context
from rummy_env.inputs.validate import settings_from
from rummy_train.config import POOL, SELF, NetworkSettings, TrainConfig
from rummy_train.league.league import load_agents
from rummy_train.run.display import Display
from rummy_train.run.failures import explained_failures, resume_command, writing
from rummy_train.run.folder import RunFolder

if TYPE_CHECKING:
    from rummy_train.run.trainer import Trainer

_FINAL_STREAM = -1000  # neither training nor choosing the best agent uses these deals
_MAY_CHANGE_ON_RESUME = ("minutes", "steps", "device", "threads", "precision")


@dataclass(frozen=True)
class RunResult(Printable):
    """How a call of `train` ended. It prints as a table."""

    folder: Path
    steps: int
    seconds: float
    finished: bool  # false after Ctrl-C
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


def train(
    config: TrainConfig | PathLike | None = None,
    out: PathLike | None = None,
    *,
    resume: bool = False,
    quiet: bool = False,
    **changes: Any,
) -> RunResult:
    """Train into the folder `out`. `changes` are as for `TrainConfig.changed`, such as `seed=1`.

    With `resume`, the run in `out` (by default the latest) continues under its own config.
    """
    if config is not None and not isinstance(config, TrainConfig):
        config = TrainConfig.load(config)
    if resume:
        folder = RunFolder.existing(out)
        config = _resumed_config(folder, config, changes)
        start = None if folder.has_checkpoint() else _starting_agent(config)
    else:
        config = (config or TrainConfig.load()).changed(**changes)
        if start := _starting_agent(config):
            network = settings_from(NetworkSettings, start.card.network)
            if changes.get("network") is not None and config.network != network:
                warnings.warn("network is ignored: start_from gives its shape", stacklevel=2)
            config = config.changed(network=network, env={"observation": start.card.observation})
    fixed = [name for name in config.opponents if name not in (SELF, POOL)]
    opponents = load_agents("opponents", fixed, config)
    baselines = load_agents("evaluation.baselines", config.evaluation.baselines, config)

    # Torch takes seconds to import, so all that can be checked without it has been.
    from rummy_train.learn.machine import pick_device, prepare_process, repeatable
    from rummy_train.networks.export import load_weights
    from rummy_train.run.trainer import Trainer

    device = pick_device(config)
    prepare_process(config.threads)
    if not resume:
        folder = RunFolder.create(out, config)
    with (
        explained_failures(folder.path, config),
        _sole_use(folder),
        repeatable(config, device),
        Display(config, folder.path, device.type, quiet) as display,
    ):
        folder.write_config(config)
        trainer = Trainer(config, folder, opponents, baselines, device)
        if start:
            load_weights(trainer.network, start)
        with _ctrl_c_calls(lambda: setattr(trainer, "stop_requested", True)):
            trainer.run(partial(display.update, trainer), partial(display.snapshot, trainer))
        finished = trainer.progress >= 1
        scores = _judge(trainer) if finished else {}
    matches = -(-config.evaluation.final_matches // config.rules.sides) * config.rules.sides
    return RunResult(folder.path, trainer.steps, trainer.seconds, finished, scores, matches)


def _resumed_config(
    folder: RunFolder, given: TrainConfig | None, changes: dict[str, Any]
) -> TrainConfig:
    own = folder.config()
    if given:  # what the run was started with is no change
        given = given.changed(seed=own.seed)
        if own.start_from:
            given = given.changed(network=own.network, start_from=own.start_from)
    wanted = (given or own).changed(**changes)
    for name, value in vars(own).items():
        if name not in _MAY_CHANGE_ON_RESUME and value != getattr(wanted, name):
            raise InputError(
                f"{printable(folder.path)} was started with another {name}: resume it with just "
                "--resume --out DIR, or start a new run"
            )
    resumed = own.changed(**changes)
    if differing := [n for n in _MAY_CHANGE_ON_RESUME if getattr(wanted, n) != getattr(resumed, n)]:
        warnings.warn(
            f"the run keeps its own {' and '.join(differing)}; to change that, edit "
            f"{printable(folder.path / 'config.toml')}",
            stacklevel=3,
        )
    return resumed


def _starting_agent(config: TrainConfig) -> Neural | None:
    if not config.start_from:
        return None
    with error_context("start_from"):
        agent = rummy_agents.load(config.start_from)
        if isinstance(agent, Champion):
            agent = agent.network_for(config.rules)
        if not isinstance(agent, Neural) or agent.card.network is None:
            raise InputError(f"{printable(config.start_from)} is not a network that rummy trained")
        if not agent.card.any_players:
            agent.check_rules(config.rules)
    return agent


def _judge(trainer: "Trainer") -> dict[str, AgentScore]:
    config, best = trainer.config, trainer.ladder.best
    agent, seed = Neural(trainer.models[best]), block_seed(config.seed, _FINAL_STREAM)
    matches = config.evaluation.final_matches
    scores = {
        name: head_to_head(agent, baseline, config.rules, seed, matches).of_agent(0, best)
        for name, baseline in trainer.baselines.items()
    }
    if not trainer.ladder.steps[best]:
        warnings.warn(
            "no snapshot beat the network that the run started from, so that is still the best "
            "agent: train for longer",
            stacklevel=3,
        )
    summary = {"steps": trainer.steps, "seconds": trainer.seconds, "best": best}
    against = {name: dataclasses.asdict(score) for name, score in scores.items()}
    trainer.folder.write_json("result.json", summary | {"against": against})
    return scores


@contextmanager
def _sole_use(folder: RunFolder) -> Iterator[None]:
    lock = FileLock(path := folder.path / ".lock")
    with writing(path), suppress(Timeout):
        lock.acquire(timeout=0)
    if not lock.is_locked:
        raise InputError(f"{printable(folder.path)}: another process is training it")
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _ctrl_c_calls(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C asks for an orderly stop. The second interrupts as usual."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def on_signal(*_: Any) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stop()

    usual = signal.signal(signal.SIGINT, on_signal)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
