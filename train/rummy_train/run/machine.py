"""Setting up the process for training: the device, the threads and the allocator."""

import ctypes
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from loky import cpu_count

from rummy_env import InputError
from rummy_env.errors import quoted
from rummy_train.config.train_config import MPS_FALLBACK, Machine
from rummy_train.failures import first_line
from rummy_train.learn import replicas

_MOST_THREADS = 4  # the layers are too small to gain from more


def pick_device(machine: Machine) -> torch.device:
    """`auto` is a CUDA GPU where one works. Any other name must work here."""
    if machine.repeats:  # cuBLAS repeats only with this, which is read at its first use
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    if machine.device != "auto":
        return _tested_device(machine.device, machine.optimizer)
    if torch.cuda.is_available():  # true also of a GPU that is full, or too old for this torch
        try:
            return _tested_device("cuda", machine.optimizer)
        except InputError as error:
            warnings.warn(f"training on the CPU, because {error}", stacklevel=3)
    return torch.device("cpu")


def _tested_device(name: str, optimizer: str) -> torch.device:
    try:
        device = torch.device(name)
        if device == torch.device("cuda") and "LOCAL_RANK" in os.environ:
            device = torch.device("cuda", int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
            torch.cuda.set_device(device)
        matrix = torch.eye(2, device=device)
        (matrix @ matrix).cpu()
    except Exception as error:  # each back end has its own way to be missing
        raise InputError(
            f"device {quoted(name)} is not available here ({first_line(error)}): use cpu, or a GPU "
            "that torch can run on"
        ) from None
    if optimizer == "soap":
        try:
            torch.linalg.qr(matrix).Q.cpu()
        except RuntimeError:
            is_mps = name.startswith("mps")
            fix = f"{MPS_FALLBACK}=1 before Python starts" if is_mps else 'ppo.optimizer = "adam"'
            lack = f"device {quoted(name)} lacks the linear algebra of SOAP"
            raise InputError(f"{lack}: use cpu, or set {fix}") from None
    return matrix.device


def check_a_gpu_each(name: str, device: torch.device, processes: int) -> None:
    """`processes` is their number on this machine. NCCL refuses two on one GPU."""
    if device.type == "cpu":
        return
    gpus = torch.cuda.device_count() if device.type == "cuda" and ":" not in name else 1
    if processes > gpus:
        raise InputError(
            f"{processes} processes need a GPU each, but device {quoted(name)} has {gpus} here: "
            f"use --processes {gpus}, or --device cpu"
        )


def shared_device(machine: Machine) -> torch.device:
    """This process's device, of the same kind as those of the others."""
    with warnings.catch_warnings(action="ignore"):  # given when the run was checked
        device = pick_device(machine)
    kinds = replicas.gather(device.type)
    if len(set(kinds)) > 1:
        warnings.warn(
            f"training on the CPU, because process {kinds.index('cpu')} has no GPU that works",
            stacklevel=2,
        )
        return torch.device("cpu")
    check_a_gpu_each(machine.device, device, int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    return device


@contextmanager
def repeatable(machine: Machine, device: torch.device) -> Iterator[None]:
    """A budget in steps must repeat exactly, but a GPU's usual kernels add up in any order."""
    if not machine.repeats or device.type == "cpu" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def count_threads(machine: Machine) -> int:
    """On a shared machine, threads beyond `OMP_NUM_THREADS` would spin waiting for each other."""
    cores = cpu_count() // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    allowed = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    most = int(allowed) if allowed.isdecimal() else _MOST_THREADS
    return machine.threads or max(min(cores, most), 1)


def prepare_process(machine: Machine) -> torch.device:
    """Set the threads and the allocator, and return the device."""
    torch.set_num_threads(count_threads(machine))
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    if hasattr(libc, "mallopt"):
        # Otherwise glibc returns each tensor's pages to the system, and faults them in again.
        trim_threshold, mmap_threshold = -1, -3
        libc.mallopt(trim_threshold, 512 << 20)  # type: ignore[union-attr]
        libc.mallopt(mmap_threshold, 32 << 20)  # type: ignore[union-attr]
    return shared_device(machine)
