"""SOAP (arXiv 2409.11321), in few calls, since they cost more than its arithmetic."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from rummy_train.device.graphs import Replayed

_DEFAULTS = {
    "betas": (0.9, 0.99),
    "eps": 1e-6,
    "weight_decay": 0.05,
    "precondition_frequency": 40,  # this and the next keep its steps cheap
    "max_precondition_dim": 128,
    "step": 0,
}
_FIRST_ROUNDS = 8  # of power iteration. An exact solver would read back, and may fail at a low rank


class Soap(torch.optim.Optimizer):
    """Adam, in the eigenbasis of the statistics of each weight's gradients along each axis.

    Checkpoints hold each weight's state: Adam's moments, and for each axis the statistics `GG` and
    their basis `Q`. An axis that is too long to have those, or that of a vector, has empty lists.
    """

    def __init__(self, weights: Iterable[Tensor], rate: float) -> None:
        super().__init__(weights, {"lr": rate} | _DEFAULTS)
        self.__setstate__({})

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Loading makes new tensors, which no earlier graph knows of."""
        super().__setstate__(state)
        self._replayed: Replayed | None = None

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        (beta1, beta2), rate, step = group["betas"], group["lr"], group["step"]
        self._weights = [weight for weight in group["params"] if weight.grad is not None]
        for weight in self._weights:
            if not self.state[weight]:
                self.state[weight] = _first_state(weight.grad, group)
        if self._weights and step:  # the first step only finds the bases
            first = self._weights[0]
            self._replayed = self._replayed or Replayed(self._move, first.device)
            unbiased_rate = rate * math.sqrt(1 - beta2**step) / (1 - beta1**step)
            scales = (
                first.new_full((), one)
                for one in (-unbiased_rate, 1 - rate * group["weight_decay"])
            )
            self._replayed(*scales, key=tuple(one.grad.data_ptr() for one in self._weights))
            if step % group["precondition_frequency"] == 0:  # no graph can hold a QR
                for weight in self._weights:
                    _improve_bases(self.state[weight])
        group["step"] += 1

    def _move(self, stride: Tensor, decay: Tensor) -> None:
        (group,), weights = self.param_groups, self._weights
        beta1, beta2 = group["betas"]
        gradients, states = [one.grad for one in weights], [self.state[one] for one in weights]
        means = [state["exp_avg"] for state in states]
        squares = [state["exp_avg_sq"] for state in states]

        rotated = _in_bases(gradients, states)
        torch._foreach_lerp_(means, gradients, 1 - beta1)
        torch._foreach_lerp_(squares, torch._foreach_mul(rotated, rotated), 1 - beta2)
        scales = torch._foreach_add(torch._foreach_sqrt(squares), group["eps"])
        moves = _in_bases(torch._foreach_div(_in_bases(means, states), scales), states, back=True)
        torch._foreach_add_(weights, torch._foreach_mul(moves, stride))
        torch._foreach_mul_(weights, decay)
        for gradient, state in zip(gradients, states, strict=True):
            _add_to_statistics(gradient, state, beta2)


def _first_state(gradient: Tensor, group: dict[str, Any]) -> dict[str, Any]:
    longest = group["max_precondition_dim"] if gradient.dim() > 1 else 0
    sizes = [size if size <= longest else 0 for size in gradient.shape]
    state: dict[str, Any] = {
        "exp_avg": torch.zeros_like(gradient),
        "exp_avg_sq": torch.zeros_like(gradient),
        "GG": [gradient.new_zeros(n, n) if n else [] for n in sizes],
        "Q": [
            torch.eye(n, dtype=gradient.dtype, device=gradient.device) if n else [] for n in sizes
        ],
    }
    _add_to_statistics(gradient, state, group["betas"][1])
    for _ in range(_FIRST_ROUNDS):
        _improve_bases(state)
    return state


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
            state["exp_avg_sq"].copy_(state["exp_avg_sq"].index_select(axis, order))
            basis.copy_(torch.linalg.qr(stretched[:, order]).Q)
