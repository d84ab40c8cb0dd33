"""Copying a network in the middle of its training."""

import copy
from typing import Any

from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class _Detaching(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **kwargs or {})


def copy_of(network: nn.Module) -> nn.Module:
    """Plain `deepcopy` refuses one that has kept a result, as `spectral_norm` does."""
    with _Detaching():
        return copy.deepcopy(network)
