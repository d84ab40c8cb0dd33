"""Moving a stepper's games to a torch device."""

from collections.abc import Sequence
from typing import Any

from rummy_env.errors import InputError
from rummy_env.game.rules import Rules
from rummy_env.sim.step import FixedStep
from rummy_env.sim.stepper import Stepper


def on_device(host: Stepper, device: Any, more_rules: Sequence[Rules] = ()) -> FixedStep:
    """What steps these games from now on, on a device that `checked_device` has given.

    A GPU makes room for `more_rules`: any that the games will have besides the task's.
    """
    if _shares_memory(device):
        return host
    try:
        from rummy_env.sim.gpu import GpuStepper
    except ImportError as error:
        reason = f"games on a GPU need the cuda extra ({error})"
        raise InputError(f"{reason}: pip install 'rummy500[cuda]'") from None
    return GpuStepper(host, device, more_rules)


def _shares_memory(device: Any) -> bool:
    return device.type == "cpu"
