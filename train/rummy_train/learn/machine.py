"""Setting up the process for training: the device, the threads and the allocator."""

import ctypes
import sys
from collections.abc import Mapping
from typing import Any

import torch
from loky import cpu_count

from rummy_env import InputError
from rummy_env.errors import quoted

_MOST_THREADS = 4  # the layers are too small to gain from more


def pick_device(name: str) -> torch.device:
    """`auto` is a CUDA GPU where there is one. Any other name must work here."""
    if name.lower() == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name.lower())
        torch.zeros(1, device=device).cpu()
    except Exception:  # each back end has its own way to be missing
        raise InputError(
            f"device {quoted(name)} is not available here: use auto, cpu, or a GPU that torch sees"
        ) from None
    return device


def has_bfloat16() -> bool:
    """Whether the processor multiplies bfloat16 itself. Emulated, it is many times slower."""
    capabilities: Mapping[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16"))


def prepare_process(threads: int) -> None:
    torch.set_num_threads(threads or min(cpu_count(), _MOST_THREADS))
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    if hasattr(libc, "mallopt"):
        # Otherwise glibc returns each tensor's pages to the system, and faults them in again.
        trim_threshold, mmap_threshold = -1, -3
        libc.mallopt(trim_threshold, 512 << 20)  # type: ignore[union-attr]
        libc.mallopt(mmap_threshold, 32 << 20)  # type: ignore[union-attr]
