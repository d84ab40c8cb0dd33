"""SOAP (arXiv 2409.11321), in few calls, since they cost more than its arithmetic."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

_DEFAULTS = {
    "betas": (0.9, 0.99),
    "eps": 1e-6,
    "weight_decay": 0.05,
    "precondition_frequency": 40,  # this and the next keep its steps cheap
    "max_precondition_dim": 128,
    "step": 0,
}


class Soap(torch.optim.Optimizer):
    """Adam, in the eigenbasis of the statistics of each weight's gradients along each axis.

    Checkpoints hold each weight's state: Adam's moments, and for each axis the statistics `GG` and
    their basis `Q`. An axis that is too long to have those, or that of a vector, has empty lists.
    """

    def __init__(self, weights: Iterable[Tensor], rate: float) -> None:
        super().__init__(weights, {"lr": rate} | _DEFAULTS)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            weights = [weight for weight in group["params"] if weight.grad is not None]
            for weight in weights:
                if not self.state[weight]:
                    self.state[weight] = _first_state(weight.grad, group)
            if weights and group["step"]:  # the first step only finds the bases
                self._move(weights, group)
            group["step"] += 1

    def _move(self, weights: list[Any], group: dict[str, Any]) -> None:
        (beta1, beta2), rate, step = group["betas"], group["lr"], group["step"]
        gradients, states = [one.grad for one in weights], [self.state[one] for one in weights]
        means = [state["exp_avg"] for state in states]
        squares = [state["exp_avg_sq"] for state in states]

        rotated = _in_bases(gradients, states)
        torch._foreach_lerp_(means, gradients, 1 - beta1)
        torch._foreach_lerp_(squares, torch._foreach_mul(rotated, rotated), 1 - beta2)
        scales = torch._foreach_add(torch._foreach_sqrt(squares), group["eps"])
        moves = _in_bases(torch._foreach_div(_in_bases(means, states), scales), states, back=True)
        unbiased_rate = rate * math.sqrt(1 - beta2**step) / (1 - beta1**step)
        torch._foreach_add_(weights, moves, alpha=-unbiased_rate)
        torch._foreach_mul_(weights, 1 - rate * group["weight_decay"])

        for gradient, state in zip(gradients, states, strict=True):
            _add_to_statistics(gradient, state, beta2)
            if step % group["precondition_frequency"] == 0:
                _improve_bases(state)


def _first_state(gradient: Tensor, group: dict[str, Any]) -> dict[str, Any]:
    longest = group["max_precondition_dim"] if gradient.dim() > 1 else 0
    state: dict[str, Any] = {
        "exp_avg": torch.zeros_like(gradient),
        "exp_avg_sq": torch.zeros_like(gradient),
        "GG": [gradient.new_zeros(n, n) if n <= longest else [] for n in gradient.shape],
    }
    _add_to_statistics(gradient, state, group["betas"][1])
    state["Q"] = [_eigenvectors(one) if isinstance(one, Tensor) else [] for one in state["GG"]]
    return state


def _eigenvectors(statistics: Tensor) -> Tensor:
    """Single precision may fail to converge at a low rank, and not every GPU has double."""
    _, vectors = np.linalg.eigh(statistics.numpy(force=True).astype(np.float64))
    return statistics.new_tensor(vectors[:, ::-1].astype(np.float32))


def _in_bases(
    tensors: Sequence[Tensor], states: Sequence[dict[str, Any]], back: bool = False
) -> list[Tensor]:
    rotated = []
    for tensor, state in zip(tensors, states, strict=True):
        for basis in state["Q"] if tensor.dim() > 1 else ():
            tensor = tensor.movedim(0, -1)
            if isinstance(basis, Tensor):
                tensor = tensor @ (basis.T if back else basis)
        rotated.append(tensor)
    return rotated


def _add_to_statistics(gradient: Tensor, state: dict[str, Any], kept: float) -> None:
    for axis, statistics in enumerate(state["GG"]):
        if isinstance(statistics, Tensor):
            rows = gradient.movedim(axis, 0).flatten(1)
            statistics.addmm_(rows, rows.T, beta=kept, alpha=1 - kept)


def _improve_bases(state: dict[str, Any]) -> None:
    """One round of power iteration. The second moments follow their eigenvalues' new order."""
    for axis, (statistics, basis) in enumerate(zip(state["GG"], state["Q"], strict=True)):
        if isinstance(statistics, Tensor):
            stretched = statistics @ basis
            order = (basis * stretched).sum(0).argsort(descending=True)
            state["exp_avg_sq"] = state["exp_avg_sq"].index_select(axis, order)
            state["Q"][axis] = torch.linalg.qr(stretched[:, order]).Q
