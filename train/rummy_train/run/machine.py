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
from rummy_train.config import MPS_FALLBACK, TrainConfig
from rummy_train.failures import first_line
from rummy_train.learn import replicas
from rummy_train.learn.choices import LegalChoices

_MOST_THREADS = 4  # the layers are too small to gain from more


def pick_device(config: TrainConfig) -> torch.device:
    """`auto` is a CUDA GPU where one works. Any other name must work here."""
    if config.steps:  # cuBLAS repeats only with this, which is read at its first use
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    if config.device != "auto":
        return _tested_device(config.device, config.ppo.optimizer)
    if torch.cuda.is_available():  # true also of a GPU that is full, or too old for this torch
        try:
            return _tested_device("cuda", config.ppo.optimizer)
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
    _check_operations(matrix, name, optimizer)
    return device


def _check_operations(matrix: torch.Tensor, name: str, optimizer: str) -> None:
    """Try the unusual ones, and advise only what gets past all of them."""
    fix = "use cpu"
    if name.startswith("mps"):
        fix += f", or set {MPS_FALLBACK}=1 before Python starts"
    try:
        choices = LegalChoices(matrix.clone().requires_grad_(), matrix)
        choices.probabilities()
        choices.log_probability(choices.choose(deterministic=True)).sum().backward()
    except (RuntimeError, TypeError) as error:
        reason = first_line(error)
        raise InputError(f"device {quoted(name)} lacks an operation ({reason}): {fix}") from None
    if optimizer == "soap":
        try:
            torch.linalg.qr(matrix).Q.cpu()
        except RuntimeError:
            if not name.startswith("mps"):
                fix += ', or set ppo.optimizer = "adam"'
            message = f"device {quoted(name)} lacks the linear algebra of SOAP: {fix}"
            raise InputError(message) from None


def check_a_gpu_each(config: TrainConfig, device: torch.device, processes: int) -> None:
    """`processes` is their number on this machine. NCCL refuses two on one GPU."""
    if device.type == "cpu":
        return
    takes_any = device.type == "cuda" and ":" not in config.device
    gpus = torch.cuda.device_count() if takes_any else 1
    if processes > gpus:
        raise InputError(
            f"{processes} processes need a GPU each, but device {quoted(config.device)} has "
            f"{gpus} here: use --processes {gpus}, or --device cpu"
        )


def shared_device(config: TrainConfig) -> torch.device:
    """This process's device, of the same kind as those of the others."""
    with warnings.catch_warnings(action="ignore"):  # given when the run was checked
        device = pick_device(config)
    kinds = replicas.gather(device.type)
    if len(set(kinds)) > 1:
        warnings.warn(
            f"training on the CPU, because process {kinds.index('cpu')} has no GPU that works",
            stacklevel=2,
        )
        return torch.device("cpu")
    check_a_gpu_each(config, device, int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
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


def prepare_process(config: TrainConfig) -> torch.device:
    """Set the threads and the allocator, and return the device."""
    cores = cpu_count() // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    torch.set_num_threads(config.threads or max(min(cores, _MOST_THREADS), 1))
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    if hasattr(libc, "mallopt"):
        # Otherwise glibc returns each tensor's pages to the system, and faults them in again.
        trim_threshold, mmap_threshold = -1, -3
        libc.mallopt(trim_threshold, 512 << 20)  # type: ignore[union-attr]
        libc.mallopt(mmap_threshold, 32 << 20)  # type: ignore[union-attr]
    return shared_device(config)
