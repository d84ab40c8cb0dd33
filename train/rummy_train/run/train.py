"""`train`: from its arguments to a checked config, which `launch` then runs."""

import math
import os
import warnings
from collections.abc import Iterable
from typing import Any

from rummy_env.inputs import PathLike
from rummy_train.config import NetworkSettings, TrainConfig
from rummy_train.config.overrides import with_overrides
from rummy_train.config.stages import has_begun
from rummy_train.config.train_config import MPS_FALLBACK
from rummy_train.league.roster import Roster
from rummy_train.run.folder import RunFolder
from rummy_train.run.processes import count_processes, followers, is_follower
from rummy_train.run.result import RunResult
from rummy_train.run.resuming import as_given, resumed_config
from rummy_train.start_from import shaped_like, starting_network


def train(
    config: TrainConfig | PathLike | None = None,
    out: PathLike | None = None,
    *,
    resume: bool = False,
    quiet: bool = False,
    callback: Any = None,
    shaping: Any = None,
    processes: int | str = 1,
    overrides: Iterable[str] = (),
    **changes: Any,
) -> RunResult:
    """Train an agent, or go on with a run that was stopped.

    Args:
        config: A `TrainConfig`, a TOML file or a shipped config's name. With `resume` and no `out`,
            it may be the run's folder.
        out: The run's folder. By default that is a new one in `runs/`, or with `resume` the latest.
        resume: Whether to continue the run under its own config. Its budget, its opponents and
            partners, its rates and how it is judged may change, and `changes.csv` records that.
        callback: Any SB3 callback, or a list of them.
        shaping: Short for `env={"shaping": ...}`.
        processes: How many processes train. `"auto"` is one for each core, or for each GPU. Under
            torchrun, the processes are those that it started.
        overrides: Changes in the form of the command's `--set`, such as `"ppo.entropy=0.01"`.
        **changes: Changes as for `TrainConfig.changed`, such as `seed=1` or `learner=MyLearner`.
    """
    if is_follower():
        from rummy_train.run.launch import follow

        return follow()
    if isinstance(config, str | os.PathLike):
        if resume and out is None and os.path.isdir(config):  # noqa: PTH112 - it never raises
            config, out = None, config
        else:
            config = TrainConfig.load(config)
    if shaping is not None:
        changes["env"] = dict(changes.get("env") or {}, shaping=shaping)
    folder = RunFolder.existing(out) if resume else None
    if folder:
        folder.refuse_lost_checkpoint()
        given = as_given(config) if config else folder.given()
        config = resumed_config(folder, config, changes, overrides)
    else:
        given = as_given(config := config or TrainConfig())
        changes = with_overrides(changes, overrides, config)
        config = config.changed(**changes)
    start = None if folder and folder.has_checkpoint() else starting_network(config)
    if start and not folder and config.network == NetworkSettings() and "network" not in changes:
        config = shaped_like(start, config)
    roster = Roster(config)
    _warn_of_unreached_stages(config)
    if config.device.startswith("mps"):
        os.environ.setdefault(MPS_FALLBACK, "1")  # torch reads it as it is imported

    count = count_processes(processes, config.machine)
    with followers(count) as meet_followers:
        # Torch takes seconds to import, so all that can be checked without it has been.
        from rummy_train.run.launch import lead

        place = folder or out
        return lead(config, given, place, roster, start, callback, count, meet_followers, quiet)


def _warn_of_unreached_stages(config: TrainConfig) -> None:
    """Only a stage that is counted in the budget's own unit can be known to lie beyond it."""
    last = (config.steps - 1, math.inf) if config.steps else (math.inf, 60 * config.minutes - 1e-6)
    for number, stage in enumerate(config.stages, start=1):
        if not has_begun(stage, *last):
            warnings.warn(f"the budget ends before stage {number} begins", stacklevel=3)
            return
