"""Setting a run up and seeing it through, as its leader or as a follower."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from rummy_agents.networks import Neural
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.inputs import PathLike, error_context
from rummy_train.algorithms.ppo import SelfPlayPPO
from rummy_train.config import PPO, TrainConfig
from rummy_train.failures import PeerLost, explained_failures
from rummy_train.league.league import League
from rummy_train.learn import replicas
from rummy_train.networks.architectures import build_network
from rummy_train.networks.export import Exporter, load_weights
from rummy_train.own_code import load_code
from rummy_train.run import machine
from rummy_train.run.display import Display
from rummy_train.run.fingerprints import fingerprints
from rummy_train.run.folder import RunFolder
from rummy_train.run.learners import checked_callbacks, learner_class
from rummy_train.run.logs import Logs
from rummy_train.run.loop import Output, Trainer
from rummy_train.run.processes import process_group
from rummy_train.run.progress import PPO_COLUMNS
from rummy_train.run.result import RunResult, measure
from rummy_train.run.start import load_teacher
from rummy_train.run.state import RunState
from rummy_train.stages import differences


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
    kind = learner_class(config)
    callbacks = checked_callbacks(callback, kind)
    with error_context("env.shaping"):
        load_code(config.env.shaping or None)
    machine.check_a_gpu_each(config, machine.pick_device(config), processes)
    torch.manual_seed(config.seed)
    with error_context("network"):
        network = build_network(config.network, config.model_card.encoding)
        exporter = Exporter(network, config.model_card)
    is_new = not (isinstance(place, RunFolder) and place.has_checkpoint())
    fits = start and load_weights(network, config.model_card, start)
    if imitates := bool(is_new and config.start_from and not fits):
        load_teacher(config)
    digests = fingerprints(config, callbacks, is_new)

    folder = place if isinstance(place, RunFolder) else RunFolder.create(place, config)
    with explained_failures(folder.path, config), folder.locked():
        state = RunState(config, imitates)
        if folder.has_checkpoint():
            state = folder.load(config)
            _check_fit(state, network)
            _warn_of_overruled(folder.config(), state)
        folder.add_fingerprints(digests)  # nothing is written until the checkpoint has passed
        folder.write_config(config)
        meet_followers()
        replicas.from_leader((state, folder.path))
        device = machine.prepare_process(config)
        display = Display(state, folder.path, device.type, quiet)
        with display.bar, machine.repeatable(config, device):
            columns = PPO_COLUMNS if issubclass(kind, SelfPlayPPO) else ("loss",)
            output = Output(folder, exporter, Logs(folder.path, state, columns), display)
            trainer = Trainer(state, network.to(device), league, output)
            with _stopped_by_ctrl_c(trainer):
                trainer.run(callbacks)
            output.logs.finish()
            result = measure(state, league.baselines(state.config), folder.path)
        if result.finished:
            folder.write_result(result)
        return result


def follow(meeting: str | None = None) -> RunResult:
    # The leader gives the same warnings.
    with process_group(meeting), warnings.catch_warnings(action="ignore"):
        state, folder = replicas.from_leader(None)
        config = state.config
        with explained_failures(folder, config):
            device = machine.prepare_process(config)
            network = build_network(config.network, config.model_card.encoding)
            trainer = Trainer(state, network.to(device), League(state.recipe), None)
            with machine.repeatable(config, device), _stopped_by_ctrl_c(trainer):
                trainer.run([])
            return measure(state, trainer.league.baselines(state.config), folder)


def follow_locally(meeting: str) -> None:
    """What a process that `followers` has started runs."""
    print("ready", flush=True)
    os.dup2(2, 1)
    try:
        follow(meeting)
    except InputError as error:
        if not isinstance(error.__context__, PeerLost):  # the leader speaks of that
            rank = os.environ["RANK"]
            print(f"rummy: error: process {rank}: {printable(error)}", file=sys.stderr)
        sys.exit(1)


def _check_fit(state: RunState, network: torch.nn.Module) -> None:
    try:
        network.load_state_dict(state.weights["network"])
    except RuntimeError:
        raise InputError("the network in config.toml has been changed: undo that") from None
    if state.config.learner == PPO:
        was_adam = "amsgrad" in state.weights["optimizer"]["param_groups"][0]
        if was_adam != (state.config.ppo.optimizer == "adam"):
            raise InputError("the optimizer in config.toml has been changed: undo that")
        if ("critic" in state.weights["optimizer"]) != (state.config.ppo.critic == "true_state"):
            raise InputError("the critic in config.toml has been changed: undo that")


def _warn_of_overruled(stored: TrainConfig, state: RunState) -> None:
    asked = state.recipe.dotted()
    for key in differences(stored.dotted(), asked):
        if key != "stages" and asked.get(key) != state.settings.get(key):
            warnings.warn(
                f"{key} stays as a stage has set it: change it under [[stages]] in config.toml",
                stacklevel=4,
            )


@contextmanager
def _stopped_by_ctrl_c(trainer: Trainer) -> Iterator[None]:
    """The first Ctrl-C asks for an orderly stop. The second interrupts as usual."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def on_signal(*_: Any) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        trainer.stop_requested = True

    usual = signal.signal(signal.SIGINT, on_signal)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
