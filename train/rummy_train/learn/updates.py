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
    """Shuffle the samples, and take a gradient step on each minibatch.

    The processes of a run average their gradients, so each must call this equally often and with
    the same `minibatches` and `epochs`, even if it has no samples.

    Args:
        optimizer: The optimiser of the weights to train.
        losses: From one minibatch, as tensors on the weights' device, to named scalars. The one
            called `loss` is minimised.
        samples: Named arrays, each with a row for each sample.
        minibatches: The number of parts into which the samples are split.
        epochs: The number of passes over the samples.
        max_grad_norm: A longer gradient is scaled down to this length.

    Returns:
        The mean of each scalar that `losses` gave.
    """
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]
    size = max(map(len, samples.values()), default=0)
    figures = defaultdict[str, list[Tensor]](list)
    for _ in range(epochs):
        for rows in np.array_split(torch.randperm(size).numpy(), minibatches):
            optimizer.zero_grad()
            if len(rows) > 1:  # one sample has no spread to normalise by
                batch = {
                    name: torch.as_tensor(np.take(column, rows, axis=0), device=weights[0].device)
                    for name, column in samples.items()
                }
                found = losses(batch)
                found["loss"].backward()
                for name, figure in found.items():
                    figures[name].append(figure.detach())  # reading it now would stall a GPU
            replicas.average_gradients(weights)
            nn.utils.clip_grad_norm_(weights, max_grad_norm)
            optimizer.step()
    return {name: torch.stack(values).float().mean().item() for name, values in figures.items()}
