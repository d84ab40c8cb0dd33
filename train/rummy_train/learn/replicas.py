"""One network in several processes, through torch.distributed. Alone, all of this does nothing."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import cloudpickle
import torch
import torch.distributed as dist
from torch import nn

from rummy_train.errors import PeerLost

T = TypeVar("T")


def count() -> int:
    return dist.get_world_size() if dist.is_available() and dist.is_initialized() else 1


def rank() -> int:
    """Rank 0 is the leader, which alone reads and writes the run's folder."""
    return dist.get_rank() if count() > 1 else 0


@contextmanager
def _together() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # each back end has its own words for a closed connection
        raise PeerLost("another process of this run has ended") from error


def from_leader(value: T) -> T:
    """The leader's value, in every process."""
    if count() == 1:
        return value
    box = [cloudpickle.dumps(value) if rank() == 0 else b""]
    with _together():
        dist.broadcast_object_list(box)
    return value if rank() == 0 else pickle.loads(box[0])


def gather(value: T) -> list[T]:
    """Every process's value, in order of rank."""
    values = [value] * count()
    if count() > 1:
        with _together():
            dist.all_gather_object(values, value)
    return values


def all_agree(flag: Any) -> bool:
    return all(gather(bool(flag)))


def average_gradients(module: nn.Module) -> None:
    """In one message. A weight that this process's minibatch did not use counts as zero."""
    if count() == 1:
        return
    weights = [one for one in module.parameters() if one.requires_grad]
    flat = torch.cat(
        [(torch.zeros_like(w) if w.grad is None else w.grad).flatten() for w in weights]
    )
    with _together():
        dist.all_reduce(flat)
    for one, mean in zip(
        weights, (flat / count()).split([w.numel() for w in weights]), strict=True
    ):
        one.grad = mean.view_as(one)


def follow_leader(policy: Any) -> None:
    """Take the leader's weights and optimiser.

    Equal gradients keep replicas equal, but only this mends running statistics, and the rounding of
    machines that differ.
    """
    if count() > 1:
        weights, optimizer = from_leader((policy.state_dict(), policy.optimizer.state_dict()))
        policy.load_state_dict(weights)
        policy.optimizer.load_state_dict(optimizer)
