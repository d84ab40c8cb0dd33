"""Gradient steps, taken together by all the processes of a run."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor, nn

from rummy_env.compiled import Array
from rummy_train.learn import replicas

_WARM_UP = 0.01  # of the progress
_FIRST_RATE = 0.1  # as a share of the full rate


def annealed(rate: float, progress: float, final_share: float) -> float:
    """The rate falls in a straight line, after a short rise that spares a trained network."""
    rising = _FIRST_RATE + progress / _WARM_UP
    falling = max(1 - progress, final_share)
    return rate * min(rising, falling)


def optimize(
    optimizer: torch.optim.Optimizer,
    losses: Callable[[dict[str, Tensor]], Mapping[str, Tensor]],
    samples: Mapping[str, Array],
    minibatches: int,
    epochs: int = 1,
    max_grad_norm: float = 0.5,
) -> dict[str, float]:
    """Shuffle the samples, take a gradient step on each minibatch, and return each loss's mean.

    The processes of a run average their gradients, so each must call this equally often and with
    the same `minibatches` and `epochs`, even if it has no samples.

    Args:
        losses: From one minibatch, as tensors on the weights' device, to named scalars. The one
            called `loss` is minimised.
        samples: Named arrays, each with a row for each sample.
        minibatches: The number of parts into which the samples are split.
    """
    device = optimizer.param_groups[0]["params"][0].device

    def gradient(rows: Tensor) -> dict[str, Tensor]:
        batch = {name: np.take(column, rows.numpy(), axis=0) for name, column in samples.items()}
        tensors = {name: torch.as_tensor(column, device=device) for name, column in batch.items()}
        return backward(losses(tensors))

    rows = torch.arange(max(map(len, samples.values()), default=0))
    return as_floats(descend(optimizer, gradient, rows, minibatches, epochs, max_grad_norm))


def descend(
    optimizer: torch.optim.Optimizer,
    gradient: Callable[[Tensor], Mapping[str, Tensor]],
    rows: Tensor,
    minibatches: int,
    epochs: int,
    max_grad_norm: float,
) -> dict[str, Tensor]:
    """As `optimize`, where `gradient` adds that of some rows, and reading nothing back."""
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]
    figures = defaultdict[str, list[Tensor]](list)
    for _ in range(epochs):
        for some in rows[torch.randperm(len(rows), device=rows.device)].tensor_split(minibatches):
            optimizer.zero_grad(set_to_none=False)  # CUDA graphs need them to stay where they are
            if len(some) > 1:  # one sample has no spread to normalise by
                for name, figure in gradient(some).items():
                    figures[name].append(figure.clone())
            replicas.average_gradients(weights)
            nn.utils.clip_grad_norm_(weights, max_grad_norm)
            optimizer.step()
    return {name: torch.stack(values).float().mean() for name, values in figures.items()}


def backward(losses: Mapping[str, Tensor]) -> dict[str, Tensor]:
    losses["loss"].backward()
    return {name: loss.detach() for name, loss in losses.items()}


def as_floats(figures: Mapping[str, Tensor]) -> dict[str, float]:
    return {name: figure.item() for name, figure in figures.items()}
