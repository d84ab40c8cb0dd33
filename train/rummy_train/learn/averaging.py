"""A running average of a network's weights. Self-play circles an equilibrium, which is inside."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn


class WeightAverage:
    def __init__(self, network: nn.Module, horizon: float) -> None:
        """`horizon` is the share of the training so far over which to average."""
        self._weights, self._horizon = dict(network.named_parameters()), horizon
        self._means = {name: weight.detach().clone() for name, weight in self._weights.items()}

    @torch.no_grad()
    def add(self, decisions: int, all_decisions: int) -> None:
        """Take in the weights as they are after learning from that many of all the decisions."""
        share = min(decisions / (self._horizon * all_decisions), 1)
        for name, mean in self._means.items():
            mean.lerp_(self._weights[name], share)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Within it, the network has the average weights."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        for name, weight in self._weights.items():
            weight.data, self._means[name] = self._means[name], weight.data

    def state_dict(self) -> dict[str, Tensor]:
        return self._means

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        for name, mean in self._means.items():
            mean.copy_(state[name])
