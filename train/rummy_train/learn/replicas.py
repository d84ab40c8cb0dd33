"""One network in several processes, through torch.distributed. Alone, all of this does nothing."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import cloudpickle
import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor

from rummy_env.compiled import Array
from rummy_env.errors import printable
from rummy_train.failures import ExchangeFailure, PeerLost

T = TypeVar("T")
# Gloo and NCCL have no type of error for a lost peer, so only their words tell.
_PEER_LOST = (
    *("connection closed", "connection reset", "socket closed", "broken pipe", "econnreset"),
    "remote process exit",
)
_MOST_PIPED_BYTES = 4 << 20  # all pass through the leader, so for more a ring is quicker
pipes: list[Connection] = []  # between the leader and the followers that it started itself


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
    except (RuntimeError, EOFError, ConnectionError) as error:
        if not isinstance(error, RuntimeError) or any(
            words in str(error).lower() for words in _PEER_LOST
        ):
            raise PeerLost("another process of this run has ended") from error
        # NCCL gives its reason in the last of several lines.
        reason = printable(" ".join(str(error).partition("Exception raised from")[0].split()))
        raise ExchangeFailure(f"the processes could not communicate ({reason[:600]})") from error


def from_leader(value: Any) -> Any:
    """The leader's value, in every process."""
    if count() == 1:
        return value
    if rank() == 0:
        torch.save(value, data := io.BytesIO(), pickle_module=cloudpickle, pickle_protocol=4)
    box = [data.getvalue() if rank() == 0 else b""]
    with exchanging():
        dist.broadcast_object_list(box)
    # A plain pickle would put its tensors on the leader's GPU.
    return value if rank() == 0 else torch.load(io.BytesIO(box[0]), "cpu", weights_only=False)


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
    for weight in weights:
        weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad
    gradients: Any = [weight.grad for weight in weights]
    flat = torch.cat([gradient.flatten() for gradient in gradients])
    with exchanging():
        if pipes and flat.is_cpu and flat.nbytes <= _MOST_PIPED_BYTES:
            _sum_through_pipes(flat.numpy())
        else:
            dist.all_reduce(flat)
    means = (flat / count()).split([weight.numel() for weight in weights])
    torch._foreach_copy_(
        gradients, [mean.view_as(one) for mean, one in zip(means, weights, strict=True)]
    )


def _sum_through_pipes(own: Array) -> None:
    """Gloo hands each message from thread to thread, which on busy cores costs a tenth of a run."""
    if rank() > 0:
        pipes[0].send_bytes(own.data)
        pipes[0].recv_bytes_into(own)
        return
    for pipe in pipes:
        own += np.frombuffer(pipe.recv_bytes(), own.dtype)
    for pipe in pipes:
        pipe.send_bytes(own.data)


def follow_leader(*parts: Any) -> None:
    """Give each of these the `state_dict` that it has in the leader.

    Equal gradients keep replicas equal, but only this mends running statistics, and the rounding of
    machines that differ.
    """
    if count() > 1:
        for part in parts:
            part.load_state_dict(from_leader(part.state_dict()))
