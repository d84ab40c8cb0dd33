"""One sitting of a run, as its leader and as each follower goes through it."""

import dataclasses
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import torch
from filelock import FileLock, Timeout
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback

from rummy_agents.arena import count_endings
from rummy_agents.networks import Neural
from rummy_env import InputError
from rummy_env.errors import printable, quoted
from rummy_env.inputs import PathLike, error_context
from rummy_train.config import TrainConfig
from rummy_train.league.league import League
from rummy_train.learn import replicas
from rummy_train.learn.machine import (
    check_a_gpu_each,
    pick_device,
    prepare_process,
    repeatable,
    shared_device,
)
from rummy_train.networks.architectures import build_network
from rummy_train.networks.export import Exporter, load_weights
from rummy_train.own_code import load_code
from rummy_train.run.display import Display
from rummy_train.run.failures import explained_failures, writing
from rummy_train.run.fingerprints import fingerprints
from rummy_train.run.folder import RunFolder
from rummy_train.run.result import RunResult, SelfPlay
from rummy_train.run.scribe import Scribe
from rummy_train.run.start import load_teacher
from rummy_train.run.trainer import Plan, Trainer


def lead(
    config: TrainConfig,
    place: RunFolder | PathLike | None,
    league: League,
    start: Neural | None,
    callback: Any,
    processes: int,
    meet_followers: Callable[[], None],
    quiet: bool,
) -> RunResult:
    """`place` is a run to resume, or where to put a new one. All is checked before that is made."""
    callbacks = _callbacks(callback)
    with error_context("env.shaping"):
        load_code(config.env.shaping or None)
    check_a_gpu_each(config, pick_device(config), processes)
    torch.manual_seed(config.seed)
    with error_context("network"):
        network = build_network(config.network, config.model_card.encoding)
        traced = Exporter(network, config.model_card).traced
    is_new = not (isinstance(place, RunFolder) and place.has_checkpoint())
    fits = start and load_weights(network, config.model_card, start)
    if imitates := bool(is_new and config.start_from and not fits):
        load_teacher(config)
    given = fingerprints(config, callbacks, is_new)

    folder = place if isinstance(place, RunFolder) else RunFolder.create(place, config)
    with explained_failures(folder.path, config), _sole_use(folder):
        state, models = folder.load() or ({}, {})
        if state:
            _check_fit(state, network, config)
        folder.add_fingerprints(given)  # nothing is written until the checkpoint has passed
        folder.write_config(config)
        plan = Plan(config, folder.path, traced, state.get("imitates", imitates), state, models)
        meet_followers()
        replicas.from_leader(plan)
        device = _prepared_device(config)
        with Display(config, folder.path, device.type, replicas.count(), quiet) as display:
            scribe = Scribe(folder, state, config.rules.sides, display)
            result = _sit(Trainer(plan, network, league, device, scribe), plan, device, callbacks)
        if result.finished:
            _write_result(folder, result)
        return result


def follow() -> RunResult:
    with warnings.catch_warnings(action="ignore"):  # the leader gives the same ones
        plan: Any = replicas.from_leader(None)
        config = plan.config
        with explained_failures(plan.folder, config):
            device = _prepared_device(config)
            network = build_network(config.network, config.model_card.encoding)
            return _sit(Trainer(plan, network, League(config), device, None), plan, device, [])


def _prepared_device(config: TrainConfig) -> torch.device:
    prepare_process(config.threads)
    return shared_device(config)


def _check_fit(state: dict[str, Any], network: torch.nn.Module, config: TrainConfig) -> None:
    try:
        network.load_state_dict(state["network"])
    except RuntimeError:
        raise InputError("the network in config.toml has been changed: undo that") from None
    was_adam = "amsgrad" in state["optimizer"]["param_groups"][0]
    if was_adam != (config.ppo.optimizer == "adam"):
        raise InputError("the optimizer in config.toml has been changed: undo that")


def _callbacks(given: Any) -> list[BaseCallback]:
    listed = [] if given is None else given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(one, BaseCallback) or callable(one) for one in listed):
        raise InputError(f"callback must be an SB3 callback or a list of them, not {quoted(given)}")
    return [one if isinstance(one, BaseCallback) else ConvertCallback(one) for one in listed]


def _sit(
    trainer: Trainer, plan: Plan, device: torch.device, callbacks: list[BaseCallback]
) -> RunResult:
    config = plan.config
    with (
        repeatable(config, device),
        _ctrl_c_calls(lambda: setattr(trainer, "stop_requested", True)),
    ):
        trainer.run(callbacks)
    matches = -(-config.evaluation.final_matches // config.rules.sides) * config.rules.sides
    result = RunResult(plan.folder, trainer.steps, trainer.seconds, False, {}, matches)
    if trainer.progress < 1:
        return result
    against, own = trainer.judge_best()
    best = trainer.ladder.best
    if not trainer.ladder.steps[best]:
        warnings.warn(
            "no snapshot beat the network that the run started from, so that is still the best "
            "agent: train for longer",
            stacklevel=4,
        )
    return dataclasses.replace(
        result,
        finished=True,
        best_steps=trainer.ladder.steps[best],
        scores={name: scores.of_agent(0, best) for name, scores in against.items()},
        paces={name: scores.pace for name, scores in against.items()},
        self_play=SelfPlay(own.pace, count_endings(own)),
    )


def _write_result(folder: RunFolder, result: RunResult) -> None:
    best = next(iter(result.scores.values())).name
    plain = dataclasses.asdict(result)
    against = {name: one | {"pace": plain["paces"][name]} for name, one in plain["scores"].items()}
    summary = {"steps": result.steps, "seconds": result.seconds, "best": best, "against": against}
    folder.write_json("result.json", summary | {"self_play": plain["self_play"]})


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
