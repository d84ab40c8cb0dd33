"""One network in several processes, through torch.distributed. Alone, all of this does nothing."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import cloudpickle
import torch
import torch.distributed as dist
from torch import Tensor

from rummy_env.errors import printable
from rummy_train.failures import ExchangeFailure, PeerLost

T = TypeVar("T")
# Gloo and NCCL have no type of error for a lost peer, so only their words tell.
_PEER_LOST = (
    *("connection closed", "connection reset", "socket closed", "broken pipe", "econnreset"),
    "remote process exit",
)


def count() -> int:
    return dist.get_world_size() if dist.is_available() and dist.is_initialized() else 1


def rank() -> int:
    """Rank 0 is the leader, which alone reads and writes the run's folder."""
    return dist.get_rank() if count() > 1 else 0


@contextmanager
def exchanging() -> Iterator[None]:
    """Around any call of torch.distributed, to put its failure in one line."""
    try:
        yield
    except RuntimeError as error:
        if any(words in str(error).lower() for words in _PEER_LOST):
            raise PeerLost("another process of this run has ended") from error
        # NCCL gives its reason in the last of several lines.
        reason = printable(" ".join(str(error).partition("Exception raised from")[0].split()))
        raise ExchangeFailure(f"the processes could not communicate ({reason[:600]})") from error


def from_leader(value: Any) -> Any:
    """The leader's value, in every process."""
    if count() == 1:
        return value
    box = [cloudpickle.dumps(value) if rank() == 0 else b""]
    with exchanging():
        dist.broadcast_object_list(box)
    return value if rank() == 0 else pickle.loads(box[0])


def gather(value: T) -> list[T]:
    """Every process's value, in order of rank."""
    values = [value] * count()
    if count() > 1:
        with exchanging():
            dist.all_gather_object(values, value)
    return values


def all_agree(flag: Any) -> bool:
    return all(gather(bool(flag)))


def average_gradients(weights: list[Tensor]) -> None:
    """In one message. A weight that this process's minibatch did not use counts as zero."""
    if count() == 1:
        return
    weights = [weight for weight in weights if weight.requires_grad]
    gradients = [torch.zeros_like(one) if one.grad is None else one.grad for one in weights]
    flat = torch.cat([gradient.flatten() for gradient in gradients])
    with exchanging():
        dist.all_reduce(flat)
    means = (flat / count()).split([weight.numel() for weight in weights])
    for weight, mean in zip(weights, means, strict=True):
        weight.grad = mean.view_as(weight)


def follow_leader(*parts: Any) -> None:
    """Give each of these the `state_dict` that it has in the leader.

    Equal gradients keep replicas equal, but only this mends running statistics, and the rounding of
    machines that differ.
    """
    if count() > 1:
        for part in parts:
            part.load_state_dict(from_leader(part.state_dict()))
