"""Setting up the process for training: the device, the threads and the allocator."""

import ctypes
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from loky import cpu_count

from rummy_env import InputError
from rummy_env.errors import printable, quoted
from rummy_train.config import TrainConfig

_MOST_THREADS = 4  # the layers are too small to gain from more


def pick_device(config: TrainConfig) -> torch.device:
    """`auto` is a CUDA GPU where one works. Any other name must work here."""
    if config.steps:  # cuBLAS repeats only with this, which is read at its first use
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    if config.device.lower() != "auto":
        return _tested_device(config.device, config.ppo.optimizer)
    if torch.cuda.is_available():  # true also of a GPU that is full, or too old for this torch
        try:
            return _tested_device("cuda", config.ppo.optimizer)
        except InputError as error:
            warnings.warn(f"training on the CPU, because {error}", stacklevel=3)
    return torch.device("cpu")


def _tested_device(name: str, optimizer: str) -> torch.device:
    try:
        device = torch.device(name.lower())
        if device == torch.device("cuda") and "LOCAL_RANK" in os.environ:
            device = torch.device("cuda", int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
            torch.cuda.set_device(device)
        matrix = torch.eye(2, device=device)
        (matrix @ matrix).cpu()
    except Exception as error:  # each back end has its own way to be missing
        reason = printable(str(error).partition("\n")[0])[:120]
        raise InputError(
            f"device {quoted(name)} is not available here ({reason}): use cpu, or a GPU that "
            "torch can run on"
        ) from None
    if optimizer == "soap":
        try:
            torch.linalg.qr(torch.linalg.eigh(matrix).eigenvectors).Q.cpu()
        except RuntimeError:
            raise InputError(
                f"device {quoted(name)} lacks the linear algebra of SOAP: use cpu, or set "
                'ppo.optimizer = "adam"'
            ) from None
    return device


@contextmanager
def repeatable(config: TrainConfig, device: torch.device) -> Iterator[None]:
    """A budget in steps must repeat exactly, but a GPU's usual kernels add up in any order."""
    if not config.steps or device.type == "cpu" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def has_bfloat16() -> bool:
    """Whether the processor multiplies bfloat16 itself. Emulated, it is many times slower."""
    capabilities: Mapping[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16"))


def prepare_process(threads: int) -> None:
    cores = cpu_count() // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    torch.set_num_threads(threads or max(min(cores, _MOST_THREADS), 1))
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    if hasattr(libc, "mallopt"):
        # Otherwise glibc returns each tensor's pages to the system, and faults them in again.
        trim_threshold, mmap_threshold = -1, -3
        libc.mallopt(trim_threshold, 512 << 20)  # type: ignore[union-attr]
        libc.mallopt(mmap_threshold, 32 << 20)  # type: ignore[union-attr]
