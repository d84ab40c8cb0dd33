"""A network in an SB3 zip, which must open in another folder and on a machine with no GPU."""

import io
import pickle
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import Any

import cloudpickle
import torch

from rummy_env.errors import printable
from rummy_train.own_code import is_installed


class PolicyArguments(dict[str, Any]):
    """`policy_kwargs`, which SB3 pickles.

    A plain pickle would hold only the name of a user's class, and would tie each tensor to its
    device. This one holds the class's code, and opens on the CPU.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            with _own_modules_by_value():
                data = _pickled(dict(self))
        except (TypeError, pickle.PicklingError) as error:
            data = _pickled(dict(self))
            warnings.warn(
                f"the network's code cannot be saved with it ({printable(error)[:120]}), so the "
                "zip will open only where that code can be imported",
                stacklevel=2,
            )
        return _unpickled, (data,)


def _pickled(arguments: dict[str, Any]) -> bytes:
    torch.save(arguments, data := io.BytesIO(), pickle_module=cloudpickle, pickle_protocol=4)
    return data.getvalue()


def _unpickled(data: bytes) -> PolicyArguments:
    """Saved zips call this by its name."""
    return PolicyArguments(torch.load(io.BytesIO(data), map_location="cpu", weights_only=False))


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    already = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            is_module = type(module) is ModuleType and module.__name__ == name
            if is_module and name not in already and not is_installed(name):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield
