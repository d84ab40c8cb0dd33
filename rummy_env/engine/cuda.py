"""The engine's kernels on a CUDA GPU, from the same source, over memory that torch owns.

A function is copied with its global names rebound, so that each helper it calls is a device
function in turn. Only the six small functions below are written a second time.
"""

import contextlib
import functools
import warnings
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import torch
from numba import cuda
from numba.extending import is_jitted

from rummy_env.engine import bits
from rummy_env.engine.cards import CARDS
from rummy_env.engine.jit import in_any_order, with_globals
from rummy_env.engine.linking import HELPERS
from rummy_env.engine.prefetch import prefetch
from rummy_env.engine.state import GAME, VIEW, Array

_THREADS = 64  # in a block: few, since a game takes many registers
_RECORDS = {one.itemsize: one for one in (GAME, VIEW)}


def _count(cards: int) -> Any:
    return np.int64(cuda.popc(np.int64(cards)))


def _lowest(cards: int) -> Any:
    return np.int64(cuda.ffs(np.int64(cards))) - 1


def _highest(cards: int) -> Any:
    return 63 - np.int64(cuda.clz(np.int64(cards)))


def _put_plane(row: Array, start: int, boards: tuple[int, ...]) -> None:
    for card in range(CARDS):
        total = 0
        for board in boards:
            total += (board >> card) & 1
        row[start + card] = total


def _prefetch(items: Array, index: int) -> None:
    """A GPU hides the wait by running other games."""


def _own_games(games: int) -> range:
    return range(np.int64(cuda.grid(1)), games, np.int64(cuda.gridsize(1)))


_ON_A_GPU: dict[Any, Any] = {
    bits.count: _count,
    bits.lowest: _lowest,
    bits.highest: _highest,
    bits.put_plane: _put_plane,
    prefetch: _prefetch,
    in_any_order: _own_games,
}


def rebound(function: Any, make_helper: Callable[[Any], Any]) -> Any:
    """A copy that calls the GPU's variant of each helper, as `make_helper` compiles it."""
    names = function.__code__.co_names

    def variants(known: dict[str, Any]) -> dict[str, Any]:
        found = {name: known[name] for name in names if name in known}
        return {name: _variant(one, make_helper) for name, one in found.items() if _is_helper(one)}

    changed = variants(function.__globals__)
    for name in names:  # as in `compiled.count(cards)`
        module = function.__globals__.get(name)
        if isinstance(module, ModuleType) and (helpers := variants(vars(module))):
            changed[name] = ModuleType(module.__name__)
            vars(changed[name]).update(vars(module) | helpers)
    return with_globals(function, changed)


def _is_helper(value: Any) -> bool:
    is_ours = isinstance(value, FunctionType) and value in HELPERS
    return is_ours or is_jitted(value) or any(value is one for one in _ON_A_GPU)


@functools.cache
def _variant(helper: Any, make_helper: Callable[[Any], Any]) -> Any:
    source = _ON_A_GPU.get(helper) or getattr(helper, "py_func", helper)
    return make_helper(rebound(source, make_helper))


def _device_function(function: Any) -> Any:
    return cuda.jit(device=True)(function)


@functools.cache
def on_gpu(kernel: Any) -> Any:
    """The CUDA kernel with a kernel's source. Its name has the same hash of the sources."""
    compiled = cuda.jit(rebound(kernel.py_func, _device_function))
    if kernel.is_cached:
        with contextlib.suppress(RuntimeError):  # no writable cache folder
            compiled.enable_caching()
    return compiled


def launch(kernel: Any, device: torch.device, games: int, *arguments: Any) -> None:
    """Queue a kernel on torch's current stream, where a CUDA graph can capture it."""
    with torch.cuda.device(device):
        stream = torch.cuda.current_stream().cuda_stream
        call = _configured(kernel, device.index, -(-games // _THREADS), stream)
        call(*as_arrays(arguments, _device_array))


@functools.lru_cache(maxsize=256)
def _configured(kernel: Any, gpu: int, blocks: int, stream: int) -> Any:
    """`gpu` only keeps the default streams of different GPUs apart."""
    with warnings.catch_warnings(action="ignore"):  # that a small batch leaves the GPU idle
        return on_gpu(kernel)[blocks, _THREADS, cuda.external_stream(stream)]


def as_arrays(value: Any, array_at: Callable[..., Any]) -> Any:
    """Arguments with `array_at(address, shape, strides, dtype)` in place of each tensor.

    Torch has no records, so a game or a view is a row of `uint8`.
    """
    if isinstance(value, tuple):
        items = [as_arrays(one, array_at) for one in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if not isinstance(value, torch.Tensor):
        return value
    shape, strides = tuple(value.shape), tuple(value.itemsize * one for one in value.stride())
    if value.dtype == torch.uint8:
        return array_at(value.data_ptr(), shape[:1], strides[:1], _RECORDS[shape[1]])
    dtype = np.dtype(str(value.dtype).removeprefix("torch."))
    return array_at(value.data_ptr(), shape, strides, dtype)


@functools.lru_cache(maxsize=1024)  # it owns nothing, so it suits any tensor that lies there
def _device_array(address: int, shape: Any, strides: Any, dtype: Any) -> Any:
    interface = {"data": (address, False), "shape": shape, "strides": strides, "typestr": dtype}
    return cuda.from_cuda_array_interface(interface | {"version": 3})
