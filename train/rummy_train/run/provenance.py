"""How an agent was made, as its file says it: with no path or name from its owner's machine."""

import importlib.metadata
import platform
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from rummy_train.config import TrainConfig
from rummy_train.config.per_device import for_device
from rummy_train.config.stages import changes_of, differences, dotted, nested
from rummy_train.league.roster import code_in, named_in
from rummy_train.learn import replicas
from rummy_train.own_code import OwnCode
from rummy_train.run.fingerprints import hash_of, is_built_in
from rummy_train.run.state import RunState

_WITHHELD = "(not recorded)"


class Provenance:
    def __init__(self, recipe: TrainConfig, fingerprints: Mapping[str, str]) -> None:
        """`fingerprints` are those of the run's own code, by setting."""
        agents = {agent for named in named_in(recipe).values() for agent in named}
        self._hashes = {agent: hash_of(agent) for agent in agents if not is_built_in(agent)}
        self._code = {key: f"own code #{digest}" for key, digest in fingerprints.items()}
        names = ("rummy500", "torch", "numpy")
        self._versions = {name: importlib.metadata.version(name) for name in names}
        self._versions["python"] = platform.python_version()

    def at(self, state: RunState) -> dict[str, Any]:
        recipe, started_from = state.recipe, None
        if recipe.start_from:
            started_from = state.started_from or _WITHHELD
        by_stage = [self._public(for_device(one, state.is_on_gpu)) for one in recipe.by_stage]
        stages = [
            {key: stage[key] for key in stage.keys() - changes_of(stage).keys()}
            | nested({key: after.get(key) for key in differences(before, after)})
            for stage, (before, after) in zip(recipe.stages, pairwise(by_stage), strict=True)
        ]
        return {
            "seed": recipe.seed,
            "decisions": state.steps,
            "started_from": started_from,
            "device": "cuda" if state.is_on_gpu else "cpu",
            "processes": replicas.count(),
            "versions": self._versions,
            "config": nested(by_stage[0]) | {"start_from": started_from or "", "stages": stages},
            "changes": list(map(_public_change, state.changes)),
        }

    def _public(self, config: TrainConfig) -> dict[str, Any]:
        def named(agent: Any) -> str:
            return self._hashes.get(agent, agent)

        settings = config.dotted()
        for key in ("opponents", "partners"):
            settings[key] = {named(agent): share for agent, share in getattr(config, key).items()}
        settings["evaluation.baselines"] = list(map(named, config.evaluation.baselines))
        for section in ("network", "learner"):
            if isinstance(own := getattr(config, section), OwnCode):
                settings |= dotted({section: _numbers_of(own.arguments)})
        for key in code_in(config):
            settings[key] = self._code.get(key, _WITHHELD)
        return settings


def _numbers_of(arguments: Any) -> Any:
    """Any text among a user's own arguments may be a path."""
    if isinstance(arguments, Mapping):
        return {
            key if str(key).isidentifier() else _WITHHELD: _numbers_of(one)
            for key, one in arguments.items()
        }
    if isinstance(arguments, list | tuple):
        return list(map(_numbers_of, arguments))
    return arguments if isinstance(arguments, int | float) else _WITHHELD


def _public_change(change: Mapping[str, Any]) -> dict[str, Any]:
    shown = {"decisions": change["steps"], "setting": change["setting"]}
    try:
        return shown | {end: float(change[end]) for end in ("old", "new")}
    except ValueError:
        return shown
