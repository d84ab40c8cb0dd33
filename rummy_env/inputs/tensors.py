"""Checking a `device` and its tensors. Torch is loaded only once one is given."""

import sys
from typing import Any

from rummy_env.errors import IllegalMove, InputError, printable, quoted


def checked_device(name: Any) -> Any:
    """A `torch.device` that works here, with its index if it is a GPU."""
    try:
        import torch
    except ImportError:
        raise InputError("a device needs torch: pip install 'rummy500[cuda]'") from None
    try:
        if torch.device(name).type in ("cpu", "cuda"):
            return torch.empty(1, device=name).device
        reason = "games run only on cpu and cuda"
    except Exception as error:  # each back end has its own way to be missing
        reason = printable(str(error).strip().partition("\n")[0])[:120]
    raise InputError(f"device {quoted(name)} is not available here ({reason}): use 'cpu'")


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_plain_on(device: Any, value: Any) -> bool:
    """Whether it is a tensor that a kernel on that device can write to."""
    is_there = is_tensor(value) and value.device == device
    return is_there and value.is_contiguous() and not value.requires_grad


def is_capturing(device: Any) -> bool:
    import torch

    return device.type == "cuda" and torch.cuda.is_current_stream_capturing()


def on(device: Any, array: Any) -> Any:
    import torch

    return torch.as_tensor(array, device=device)


def checked_actions(actions: Any, size: int, device: Any) -> Any:
    import torch

    is_whole = not (actions.is_floating_point() or actions.is_complex())
    if actions.shape != (size,) or not is_whole or actions.dtype == torch.bool:
        raise IllegalMove(
            f"expected {size} integers, one for each game, not {actions.dtype} in the shape "
            f"{tuple(actions.shape)}"
        )
    return actions.to(device, torch.int64).contiguous()
