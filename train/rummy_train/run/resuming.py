"""The settings of a resumed run: its own, but for what the user has changed."""

import json
import warnings
from collections.abc import Iterable
from typing import Any

from rummy_env import InputError
from rummy_env.errors import printable
from rummy_train.config import TrainConfig
from rummy_train.config.overrides import with_overrides
from rummy_train.config.per_device import for_device
from rummy_train.config.stages import BUDGET, MACHINE, differences, fixed_differences, nested
from rummy_train.run.folder import RunFolder
from rummy_train.run.state import RunState


def as_given(config: TrainConfig) -> dict[str, Any]:
    """As a run's folder remembers it."""
    return json.loads(json.dumps(config.dotted(), default=str))


def resumed_config(
    folder: RunFolder, given: TrainConfig | None, changes: dict[str, Any], overrides: Iterable[str]
) -> TrainConfig:
    """Of a config that is `given` again, only the edits count, so that earlier flags stand."""
    own, earlier = folder.config(), folder.given()
    start = own
    if given:
        edited = differences(earlier, as_given(given)) if earlier else []
        if {*BUDGET} & {*edited}:
            edited += BUDGET
        settings = own.dotted()
        kept = {*differences(settings, given.dotted()), *BUDGET} - {*edited}
        # From the given config, since that has any objects that the run's own can only name.
        start = given.changed(**nested({key: settings.get(key) for key in kept}))
    wanted = start.changed(**with_overrides(changes, overrides, start))
    for key in fixed_differences(own.dotted(), wanted.dotted()):
        raise InputError(
            f"{printable(folder.path)} was started with another {key}, which cannot change: "
            "resume it with just --resume --out DIR, or start a new run"
        )
    if given and not earlier and (unclear := differences(given.dotted(), wanted.dotted())):
        warnings.warn(
            f"the run keeps its own {', '.join(unclear)}, since it is too old to tell your edits "
            "from its earlier flags: to change one, use --set",
            stacklevel=3,
        )
    return wanted


def check_changes(stored: TrainConfig, state: RunState) -> None:
    """Say if a change to the `stored` config would have no effect from this checkpoint on."""
    before, asked = (for_device(one, state.is_on_gpu).dotted() for one in (stored, state.recipe))
    for key in differences(before, asked):
        if state.progress >= 1 and key.partition(".")[0] not in (*BUDGET, *MACHINE, "evaluation"):
            raise InputError(
                f"the run is finished, so it would never train with the new {key}: raise its "
                "budget too, as with --minutes"
            )
        if key != "stages" and asked.get(key) != state.settings.get(key):
            warnings.warn(
                f"{key} stays as a stage has set it: change it under [[stages]] in config.toml",
                stacklevel=4,
            )
