"""Starting or resuming a run."""

import dataclasses
import os
import sys
import warnings
from typing import Any

from rummy_agents.sandbox import follow_parent
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.inputs import PathLike
from rummy_train.config import MPS_FALLBACK, NetworkSettings, TrainConfig
from rummy_train.errors import PeerLost
from rummy_train.league.league import League
from rummy_train.run.folder import RunFolder
from rummy_train.run.processes import count_processes, followers, is_follower, process_group
from rummy_train.run.result import RunResult
from rummy_train.run.start import shaped_like, starting_network

_MAY_CHANGE_ON_RESUME = ("minutes", "steps", "device", "threads", "precision")


def train(
    config: TrainConfig | PathLike | None = None,
    out: PathLike | None = None,
    *,
    resume: bool = False,
    quiet: bool = False,
    callback: Any = None,
    shaping: Any = None,
    processes: int | str = 1,
    **changes: Any,
) -> RunResult:
    """Train into the folder `out`. `changes` are as for `TrainConfig.changed`, such as `seed=1`.

    With `resume`, the run in `out` (by default the latest) continues under its own config.
    `callback` is any SB3 callback, or a list. `shaping` is short for `env={"shaping": ...}`.
    `processes` may be `"auto"`; under torchrun, the processes are those that it started.
    """
    if is_follower():
        return _follow(None)
    if config is not None and not isinstance(config, TrainConfig):
        config = TrainConfig.load(config)
    if shaping is not None:
        env = changes.get("env") or {}
        changes["env"] = (env if isinstance(env, dict) else vars(env)) | {"shaping": shaping}
    folder = RunFolder.existing(out) if resume else None
    if folder:
        folder.refuse_lost_checkpoint()
        config = _resumed_config(folder, config, changes)
    else:
        config = (config or TrainConfig.load()).changed(**changes)
    start = None if folder and folder.has_checkpoint() else starting_network(config)
    if not folder and config.network == NetworkSettings() and changes.get("network") is None:
        config = shaped_like(start, config)
    league = League(config)
    if config.device.lower().startswith("mps"):
        os.environ.setdefault(MPS_FALLBACK, "1")  # torch reads it as it is imported

    count = count_processes(processes, config)
    with followers(count) as meet_followers:
        # Torch takes seconds to import, so all that can be checked without it has been.
        from rummy_train.run.sitting import lead

        return lead(config, folder or out, league, start, callback, count, meet_followers, quiet)


def _follow(meeting: str | None) -> RunResult:
    from rummy_train.run.sitting import follow

    with process_group(meeting):
        return follow()


def follow_locally(parent: int, meeting: str) -> None:
    """What a process that `followers` has started runs."""
    follow_parent(parent)
    import rummy_train.run.sitting  # noqa: F401 - slow, so before saying that we are ready

    print("ready", flush=True)
    os.dup2(2, 1)
    try:
        _follow(meeting)
    except InputError as error:
        if not isinstance(error.__context__, PeerLost):  # the leader speaks of that
            print(
                f"rummy: error: process {os.environ['RANK']}: {printable(error)}", file=sys.stderr
            )
        sys.exit(1)


def _resumed_config(
    folder: RunFolder, given: TrainConfig | None, changes: dict[str, Any]
) -> TrainConfig:
    own = folder.config()
    if given:  # what the run was started with is no change
        given = given.changed(seed=own.seed, start_from=given.start_from or own.start_from)
        if own.start_from and given.network == NetworkSettings():
            given = given.changed(network=own.network, env={"observation": own.env.observation})
    wanted = (given or own).changed(**changes)
    stored, asked = own.to_dict(), wanted.to_dict()
    for name in stored:
        if name not in _MAY_CHANGE_ON_RESUME and stored[name] != asked[name]:
            raise InputError(
                f"{printable(folder.path)} was started with another {name}: resume it with just "
                "--resume --out DIR, or start a new run"
            )
    resumed = own.changed(**changes)
    kept = {name: getattr(resumed, name) for name in _MAY_CHANGE_ON_RESUME}
    if differing := [name for name, value in kept.items() if getattr(wanted, name) != value]:
        warnings.warn(
            f"the run keeps its own {' and '.join(differing)}; to change that, edit "
            f"{printable(folder.path / 'config.toml')}",
            stacklevel=3,
        )
    return dataclasses.replace(wanted, **kept)  # which has any objects that were given again
