"""The CPU as a stand-in for a GPU.

The games then take the GPU's whole path: its variant of each kernel, a column for each game, a log
of fixed size, late errors, and copies to and from the host. Only the threads and the driver are
missing. numba-cuda's simulator would not do, since it runs plain Python and checks no types.
"""

import ctypes
import functools
from contextlib import contextmanager, nullcontext
from types import ModuleType
from unittest.mock import MagicMock

import numba
import numpy as np
import torch
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_leaves

from rummy_env.engine import cuda
from rummy_env.engine.jit import helper
from rummy_env.sim import devices

COMPILE = torch.compile
_WAIT_FOR_THE_GPU = ("_local_scalar_dense", "nonzero", "masked_select", "linalg_qr")


@helper
def _popc(bits):
    total = 0
    while bits:
        bits &= bits - 1
        total += 1
    return total


INTRINSICS = ModuleType("cuda")
INTRINSICS.popc = _popc
INTRINSICS.ffs = helper(lambda bits: trailing_zeros(bits) + 1 if bits else 0)
INTRINSICS.clz = helper(lambda bits: leading_zeros(bits))
INTRINSICS.grid = helper(lambda dimensions: 0)
INTRINSICS.gridsize = helper(lambda dimensions: 1)


def array_at(address, shape, strides, dtype):
    reach = sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    memory = (ctypes.c_char * (reach + dtype.itemsize)).from_address(address)
    return np.ndarray(shape, dtype, memory, strides=strides)


@functools.cache
def _variant(kernel):
    return numba.njit(_nrt=False, error_model="numpy")(cuda.rebound(kernel.py_func, helper))


def launch(kernel, device, games, *arguments):
    def run():
        _variant(kernel)(*cuda.as_arrays(arguments, array_at))

    if _Graph.capturing:
        _Graph.capturing.keep(arguments)
        _Graph.capturing.operations.append(run)
    run()


def install(patch, launch=launch):
    """From now on, games with any `device` take the GPU's path."""
    patch(cuda, "cuda", INTRINSICS)
    patch(cuda, "launch", launch)
    patch(devices, "_shares_memory", lambda device: False)


class _Graph(TorchDispatchMode):
    """Like a CUDA graph, it repeats operations on the same memory, and none of the Python."""

    capturing = None

    def __init__(self, replays):
        super().__init__()
        self.operations, self._replays = [], replays

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        is_from_the_host = operation.__name__.startswith("lift_fresh") and arguments[0].dim()
        if is_from_the_host or operation.__name__.startswith(_WAIT_FOR_THE_GPU):
            raise RuntimeError(f"called a synchronizing CUDA operation: {operation}")
        keywords = keywords or {}
        # Capturing runs nothing, so whatever is written now must be put back.
        for parameter, given in zip(operation._schema.arguments, arguments, strict=False):
            if parameter.alias_info and parameter.alias_info.is_write:
                self.keep(given)
        self.keep(keywords.get("out"))
        outputs = operation(*arguments, **keywords)

        def again():
            found = tree_leaves(operation(*arguments, **keywords))
            for kept, new in zip(tree_leaves(outputs), found, strict=True):
                if isinstance(kept, torch.Tensor) and kept.data_ptr() != new.data_ptr():
                    kept.copy_(new)

        if not operation.is_view:
            self.operations.append(again)
        return outputs

    def keep(self, tensors):
        leaves = [one for one in tree_leaves(tensors) if isinstance(one, torch.Tensor)]
        with _disable_current_modes():
            self._before += [(one, one.detach().clone()) for one in leaves]

    @contextmanager
    def capture(self, **_):
        self._before, _Graph.capturing = [], self
        try:
            with self:
                yield
        finally:
            _Graph.capturing = None
            for tensor, before in reversed(self._before):
                tensor.data.copy_(before)

    @torch.no_grad()
    def replay(self):
        self._replays.append(self)
        for operation in self.operations:
            operation()


def install_graphs(patch):
    """From now on, training captures and replays as on CUDA. Return a list of the replays."""
    from rummy_train.device import graphs

    replays = []
    patch(graphs, "is_cuda", lambda device: True)
    patch(torch, "compile", lambda function, **_: function)
    fake = MagicMock(CUDAGraph=lambda: _Graph(replays), graph=_Graph.capture)
    fake.device = fake.stream = nullcontext
    patch(graphs, "torch", MagicMock(cuda=fake, compile=lambda *a, **k: torch.compile(*a, **k)))
    return replays
