"""Running a network in bfloat16, where the hardware has it."""

import functools
from typing import Any

import torch
from torch import Tensor, nn

_BATCH_STEP = 32  # in bfloat16 the CPU compiles and keeps a routine for each new shape


@functools.cache
def has_bfloat16(device: torch.device) -> bool:
    """Whether the device multiplies bfloat16 itself. Emulated, it is many times slower."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)()
    return device.type == "cpu" and bool(capabilities.get("avx512_bf16"))


def run(module: nn.Module, in_bfloat16: bool, *inputs: Tensor) -> Any:
    """A module's output, or its tuple of them, as float32."""
    size, kind = len(inputs[0]), inputs[0].device.type
    if not in_bfloat16 or kind not in ("cpu", "cuda"):
        return module(*inputs)
    if kind == "cpu" and (spare := -size % _BATCH_STEP):
        inputs = tuple(torch.cat([one, one[:1].expand(spare, *one.shape[1:])]) for one in inputs)
    with torch.autocast(kind, torch.bfloat16, cache_enabled=False):  # a graph can hold no cache
        outputs = module(*inputs)
    if isinstance(outputs, Tensor):
        return outputs[:size].float()
    return tuple(output[:size].float() for output in outputs)
