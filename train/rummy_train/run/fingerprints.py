"""Digests of what a config can only name: objects, and the contents of files.

Two lambdas have one name, and so have two versions of a file. Their digests tell the runs apart.
"""

import hashlib
import inspect
import types
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import CallbackList, ConvertCallback, EventCallback

from rummy_agents import agent_hash, kind_of
from rummy_agents.bots import BUILT_IN
from rummy_train.config import TrainConfig
from rummy_train.league.roster import code_in, named_in
from rummy_train.own_code import is_installed, load_code
from rummy_train.start_from import names_records

_PLAIN = (type(None), bool, int, float, complex, str, torch.dtype)
_DIGITS = 8


def fingerprints(config: TrainConfig, callbacks: Sequence[Any], start: str = "") -> dict[str, str]:
    """For each setting that holds an object or names a file. `start` is `start_from`'s hash."""
    # A network's first weights differ from seed to seed.
    found = {
        setting: fingerprint(load_code(code), with_weights=setting != "network.kind")
        for setting, code in code_in(config).items()
    }
    for setting, agents in named_in(config).items():
        if own := [hash_of(agent)[:_DIGITS] for agent in agents if not is_built_in(agent)]:
            found[setting.removeprefix("evaluation.")] = ",".join(own)
    if start and not is_built_in(config.start_from):
        found["start_from"] = start[:_DIGITS]
    # Only their code, since a callback's attributes often name the folder of its own run.
    if of_callbacks := list(_own_code_in(callbacks)):
        found["callback"] = fingerprint(of_callbacks)
    return found


def baseline_fingerprints(config: TrainConfig) -> dict[str, str]:
    return {name: hash_of(name)[:_DIGITS] for name in named_in(config)["evaluation.baselines"]}


def _own_code_in(callbacks: Sequence[Any]) -> Iterator[Any]:
    for callback in callbacks:
        if inspect.isfunction(callback):
            yield callback.__code__
        elif not is_installed(type(callback).__module__):
            yield type(callback)
        elif isinstance(callback, CallbackList):
            yield from _own_code_in(callback.callbacks)
        elif isinstance(callback, ConvertCallback | EventCallback):
            yield from _own_code_in([callback.callback])


def hash_of(agent: Any) -> str:
    """Of an agent or a file of records. An object's pickle would differ between processes."""
    if not isinstance(agent, str):
        return fingerprint(agent)
    if names_records(agent):
        with Path(agent).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return agent_hash(agent)


def is_built_in(agent: Any) -> bool:
    return isinstance(agent, str) and not names_records(agent) and kind_of(agent) in BUILT_IN


def fingerprint(value: Any, with_weights: bool = True) -> str:
    """The same in any process for the same code and values. A pickle is not: it has line numbers,
    addresses and the order of sets in it."""
    digest = hashlib.sha256()
    try:
        for part in _Reader(with_weights).read(value):
            digest.update(part + b"\0")
    except Exception:  # too tangled to read, which must not stop a run: so it is like no other
        return uuid.uuid4().hex[:_DIGITS]
    return digest.hexdigest()[:_DIGITS]


class _Reader:
    """Walks through a value and all that it refers to, but not into libraries' code."""

    def __init__(self, with_weights: bool) -> None:
        self._with_weights = with_weights
        self._seen: dict[int, tuple[int, Any]] = {}  # holding a value keeps its id from reuse

    def read(self, value: Any) -> Iterator[bytes]:
        if isinstance(value, bytes):
            yield value
        elif isinstance(value, _PLAIN):
            yield ascii(value).encode()
        elif type(value) in (list, tuple):
            yield b"%d items" % len(value)
            for item in value:
                yield from self.read(item)
        elif id(value) in self._seen:
            yield b"as number %d" % self._seen[id(value)][0]
        else:
            self._seen[id(value)] = len(self._seen), value
            yield from self.read(self._parts(value))

    def _parts(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return self._tensor_parts(value)
        if isinstance(value, torch.nn.Module):
            return [type(value), {k: v for k, v in vars(value).items() if k != "training"}]
        if isinstance(value, np.random.Generator):  # its state follows from a seed
            return "generator"
        if isinstance(value, set | frozenset):
            return sorted(value, key=ascii)
        if isinstance(value, dict):
            return [type(value), list(value.items())]
        if isinstance(value, types.ModuleType):
            return value.__name__ if is_installed(value.__name__) else _members(vars(value))
        if isinstance(value, type):
            if is_installed(value.__module__):
                return [value.__module__, value.__qualname__]
            return [value.__bases__, _members(vars(value))]
        if isinstance(value, types.FunctionType):
            return _function_parts(value)
        if isinstance(value, types.CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        return _object_parts(value)

    def _tensor_parts(self, tensor: torch.Tensor) -> Any:
        if torch.nn.parameter.is_lazy(tensor):
            return "lazy"
        if not self._with_weights:
            return [list(tensor.shape), tensor.requires_grad]
        return [list(tensor.shape), tensor.detach().cpu().to_dense().double().numpy().tobytes()]


def _members(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """Without what Python adds, such as the name of the file."""
    return {
        name: member
        for name, member in namespace.items()
        if not name.startswith("__") or inspect.isfunction(member)
    }


def _function_parts(function: types.FunctionType) -> list[Any]:
    given = [function.__defaults__, function.__kwdefaults__, function.__closure__]
    if is_installed(function.__globals__.get("__name__", "__main__")):
        return [function.__module__, function.__qualname__, given]
    known = function.__globals__
    used = {name: known[name] for name in _names_in(function.__code__) if name in known}
    return [function.__code__, given, _members(used)]


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _object_parts(value: Any) -> Any:
    """What pickling would keep, or else the kind alone, as for a lock or an open file."""
    try:
        if isinstance(value, types.CellType):
            return [value.cell_contents]
        if isinstance(value, property):
            return [value.fget]
        if hasattr(value, "__wrapped__") and not inspect.ismethod(value):  # compiled, or cached
            return [value.__wrapped__]
        reduced = value.__reduce_ex__(4)
    except Exception:  # a user's class can raise anything
        return [type(value), getattr(value, "__name__", "")]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]
