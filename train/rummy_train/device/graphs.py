"""On CUDA, fusing a function's operations and replaying its launches. Elsewhere it just runs.

A function that cannot be compiled or captured still runs, more slowly, with a warning.
"""

import warnings
from collections.abc import Callable, Hashable
from typing import Any

import torch
from torch import Tensor

from rummy_train.failures import first_line, is_out_of_memory

_WARM_UPS = 2  # calls in which a function may compile and allocate


def is_cuda(device: torch.device) -> bool:
    return device.type == "cuda"


class Compiled:
    """`then(function(...))`, with `torch.compile`. A backward pass is compiled only as it runs."""

    def __init__(
        self, function: Any, device: torch.device, then: Callable[[Any], Any] = lambda value: value
    ) -> None:
        self._function, self._then = function, then
        self._compiled = torch.compile(function, dynamic=False) if is_cuda(device) else None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            return self._then(self._function(*arguments))
        try:
            return self._then(self._compiled(*arguments))
        except Exception as error:  # each part of the compiler has its own
            self._compiled, result = None, self._then(self._function(*arguments))
            _warn("torch.compile", error)  # only now is it known that the function itself works
            return result


class Replayed:
    """A function of tensors as a CUDA graph. Its results are overwritten by the next call.

    A replay skips its Python, so all else that it reads must be tensors that stay where they are.
    When they do not, give another `key`.
    """

    def __init__(self, function: Callable[..., Any], device: torch.device) -> None:
        self._function, self._device, self._can_capture = function, device, is_cuda(device)
        self._key: Hashable = None
        self._calls = 0
        self._graph: Any = None

    def __call__(self, *inputs: Tensor, key: Hashable = None) -> Any:
        if not self._can_capture:
            return self._function(*inputs)
        key = key, *(one.shape for one in inputs)
        if key != self._key:
            self._key, self._calls, self._graph = key, 0, None
        self._calls += 1
        with torch.cuda.device(self._device):
            if self._calls <= _WARM_UPS:
                return self._warm_up(inputs)
            if not (self._graph or self._capture(inputs)):
                return self._function(*inputs)
            for fixed, given in zip(self._inputs, inputs, strict=True):
                fixed.copy_(given)
            self._graph.replay()
        return self._outputs

    def _warm_up(self, inputs: tuple[Tensor, ...]) -> Any:
        """On a stream of its own, as capturing will be."""
        usual, aside = torch.cuda.current_stream(), torch.cuda.Stream()
        aside.wait_stream(usual)
        with torch.cuda.stream(aside):
            outputs = self._function(*inputs)
        usual.wait_stream(aside)
        return outputs

    def _capture(self, inputs: tuple[Tensor, ...]) -> bool:
        """Nothing runs on the GPU meanwhile, so a failure leaves every tensor as it was."""
        self._inputs, graph = [one.clone() for one in inputs], torch.cuda.CUDAGraph()
        usual, checks = torch.cuda.current_stream(), torch.cuda.get_sync_debug_mode()
        try:
            with torch.cuda.graph(graph, capture_error_mode="thread_local"):
                with warnings.catch_warnings(action="ignore"):  # that this mode is a prototype
                    torch.cuda.set_sync_debug_mode("error")  # or a read-back spoils the stream
                self._outputs = self._function(*self._inputs)
            self._graph = graph
        except Exception as error:
            self._can_capture = False
            _warn("CUDA graphs", error)
        finally:
            torch.cuda.set_sync_debug_mode(checks)
            torch.cuda.set_stream(usual)
        return self._can_capture


def _warn(tool: str, error: Exception) -> None:
    if is_out_of_memory(error):
        raise error
    warnings.warn(f"part of the training goes without {tool} ({first_line(error)})", stacklevel=3)
