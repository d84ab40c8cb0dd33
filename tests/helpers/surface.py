"""The public surface as plain data: names, parameters, flags and routes.

At a release, run this file to store it: python tests/helpers/surface.py > tests/data/surface-X.json
"""

import dataclasses
import importlib
import inspect
import json
from pathlib import Path

MODULES = (
    "rummy_env",
    "rummy_env.compiled",
    "rummy_env.render",
    "rummy_agents",
    "rummy_agents.arena",
    "rummy_train",
)
# What the docs and the example scripts import from modules that have no `__all__`.
NAMED = {
    "rummy_train.config": ["NetworkSettings"],
    "rummy_train.networks": ["CardNetwork"],
    "rummy_train.private_ray": ["private_ray_environment"],
}


def parameters(function):
    """Each parameter's name, kind, and default if it has one that is plain data."""
    found = []
    for one in inspect.signature(function).parameters.values():
        found.append({"name": one.name, "kind": one.kind.name})
        if one.default is not one.empty:
            is_plain = isinstance(one.default, str | int | float | None)
            found[-1] |= {"default": one.default} if is_plain else {"optional": True}
    return found


def describe(value):
    if inspect.isfunction(value) or inspect.ismethod(value):
        return {"parameters": parameters(value)}
    if not inspect.isclass(value):
        return {"value": value} if isinstance(value, int) else {}
    ours = [kind for kind in value.__mro__ if kind.__module__.startswith("rummy_")]
    names = {name for kind in ours for name in vars(kind) if not name.startswith("_")}
    members = {name: describe(getattr(value, name)) for name in sorted(names)}
    members = {name: {} if "value" in one else one for name, one in members.items()}
    if dataclasses.is_dataclass(value):
        members |= {field.name: {} for field in dataclasses.fields(value)}
    is_built = any({"__init__", "__new__"} & set(vars(kind)) for kind in ours)
    return {"members": members} | ({"parameters": parameters(value)} if is_built else {})


def names():
    wanted = {name: importlib.import_module(name).__all__ for name in MODULES} | NAMED
    return {
        f"{module}.{name}": describe(getattr(importlib.import_module(module), name))
        for module, exported in wanted.items()
        for name in exported
    }


def flags():
    from rummy_app.arguments import build_parser

    commands = build_parser()._subparsers._group_actions[0].choices
    return {
        f"{command} {(one.option_strings or [one.dest])[-1]}": [one.nargs, one.default]
        for command, parser in commands.items()
        for one in parser._actions
    }


def routes():
    from rummy_app.table.roster import Roster
    from rummy_app.web.playing import Lobby
    from rummy_app.web.replaying import replay_routes

    routers = Lobby(Roster(), "classic", [], Path(), 0).routes(), replay_routes({}, Roster(), None)
    return sorted(f"{m} {one.path}" for each in routers for one in each.routes for m in one.methods)


if __name__ == "__main__":
    surface = {"names": names(), "flags": flags(), "routes": routes()}
    parts = (f'"{key}": {json.dumps(value)}' for key, value in surface.items())
    print("{" + ",\n".join(parts).replace(', "rummy_', ',\n"rummy_') + "}")
