"""Setting a run up and seeing it through, as its leader or as a follower."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

import torch

from rummy_agents.networks import Neural
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.inputs import PathLike, error_context
from rummy_train.config import TrainConfig
from rummy_train.failures import PeerLost, explained_failures
from rummy_train.league.roster import Roster
from rummy_train.learn import replicas
from rummy_train.learners import check_fit, checked_callbacks, learner_class, logged_by
from rummy_train.networks.architectures import build_network
from rummy_train.networks.export import Exporter, load_weights
from rummy_train.own_code import load_code
from rummy_train.run import machine
from rummy_train.run.display import Display
from rummy_train.run.fingerprints import baseline_fingerprints, fingerprints, hash_of
from rummy_train.run.folder import RunFolder
from rummy_train.run.logs import Logs
from rummy_train.run.loop import Output, Trainer
from rummy_train.run.processes import process_group
from rummy_train.run.provenance import Provenance
from rummy_train.run.result import RunResult, measure
from rummy_train.run.resuming import check_changes
from rummy_train.run.sources import own_sources
from rummy_train.run.state import RunState
from rummy_train.start_from import load_teacher


def lead(
    config: TrainConfig,
    given: dict[str, Any] | None,
    place: RunFolder | PathLike | None,
    roster: Roster,
    start: Neural | None,
    callback: Any,
    processes: int,
    meet_followers: Callable[[], None],
    quiet: bool,
) -> RunResult:
    """`place` is a run to resume, or where to put a new one. All is checked before that is made."""
    callbacks = checked_callbacks(callback)
    kind = learner_class(config.learner, bool(callbacks))
    for number, stage in enumerate(config.by_stage):
        if stage.learner != config.learner:
            with error_context(f"stage {number}"):
                learner_class(stage.learner, bool(callbacks))
    with error_context("env.shaping"):
        load_code(config.env.shaping or None)
    machine.check_a_gpu_each(config.device, machine.pick_device(config.machine), processes)
    torch.manual_seed(config.seed)
    with error_context("network"):
        network = build_network(config.network, config.model_card.encoding)
        exporter = Exporter(network, config.model_card)
    is_new = not (isinstance(place, RunFolder) and place.has_checkpoint())
    fits = start and load_weights(network, config.model_card, start)
    imitates = bool(is_new and config.start_from and not fits)
    teacher = load_teacher(config) if imitates else None
    started_from = hash_of(config.start_from) if is_new and config.start_from else ""
    digests = fingerprints(config, callbacks, started_from)

    folder = place if isinstance(place, RunFolder) else RunFolder.create(place, config, given)
    with explained_failures(folder.path, config.dotted()), folder.locked():
        state = RunState(config, imitates, started_from)
        if folder.has_checkpoint():
            state = folder.load(config)
            check_fit(state.weights, network, state.config)
            check_changes(folder.config(), state)
        state.population.recognise(baseline_fingerprints(config))
        folder.add_fingerprints(digests)  # nothing is written until the checkpoint has passed
        folder.write_config(config, given)
        folder.keep_sources(own_sources(config, callbacks))
        meet_followers()
        replicas.from_leader((state, folder.path))
        with _on_its_device(state, network) as device:
            display = Display(state, folder.path, device.type, quiet)
            logs = Logs(folder.path, state, logged_by(kind, state.imitates))
            output = Output(folder, exporter, Provenance(config, digests), logs, display)
            with display.bar:
                _run(Trainer(state, network, roster, output, callbacks, teacher))
                logs.finish()
                result = measure(state, roster, folder.path)
        if result.finished:
            folder.write_result(result, state.is_on_gpu)
        return result


def follow(meeting: str | None = None, pipes: Sequence[Connection] = ()) -> RunResult:
    # The leader gives the same warnings.
    with process_group(meeting, pipes), warnings.catch_warnings(action="ignore"):
        state, folder = replicas.from_leader(None)
        with explained_failures(folder, state.settings):
            roster = Roster(state.recipe)
            network = build_network(state.config.network, state.config.model_card.encoding)
            with _on_its_device(state, network):
                _run(Trainer(state, network, roster))
            return measure(state, roster, folder)


@contextmanager
def _on_its_device(state: RunState, network: torch.nn.Module) -> Iterator[torch.device]:
    """Put the network there, and the settings that suit the device in force."""
    settings = state.config.machine
    device = machine.prepare_process(settings)
    network.to(device)
    state.is_on_gpu = device.type == "cuda"
    state.enter_stage()
    with machine.repeatable(settings, device):
        yield device


def follow_locally(meeting: str, pipes: list[int]) -> None:
    """What a process that `followers` has started runs."""
    print("ready", flush=True)
    os.dup2(2, 1)
    try:
        follow(meeting, [Connection(pipe) for pipe in pipes])
    except InputError as error:
        if not isinstance(error.__context__, PeerLost):  # the leader speaks of that
            rank = os.environ["RANK"]
            print(f"rummy: error: process {rank}: {printable(error)}", file=sys.stderr)
        sys.exit(1)


def _run(trainer: Trainer) -> None:
    """The first Ctrl-C asks for an orderly stop. The second interrupts as usual."""
    if threading.current_thread() is not threading.main_thread():
        return trainer.run()

    def on_signal(*_: Any) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        trainer.stop_requested = True

    usual = signal.signal(signal.SIGINT, on_signal)
    try:
        trainer.run()
    finally:
        signal.signal(signal.SIGINT, usual)
