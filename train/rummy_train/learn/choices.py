"""The learner's distribution over its moves."""

import numpy as np
import torch
from torch import Tensor


class LegalChoices:
    """A softmax over each game's legal actions alone, which are about one in forty."""

    def __init__(self, scores: Tensor, masks: Tensor) -> None:
        self._size, self._actions = scores.shape
        places = np.flatnonzero(masks.bool().numpy(force=True))  # torch's own search is slower
        self._places = torch.as_tensor(places, device=scores.device)
        self._games = self._places // self._actions
        legal = scores.flatten().index_select(0, self._places).float()
        legal = legal - self._highest(legal.detach())[self._games]
        self._log_probabilities = legal - self._sum(legal.exp()).log().index_select(0, self._games)

    def _sum(self, values: Tensor) -> Tensor:
        return values.new_zeros(self._size).index_add(0, self._games, values)

    def _highest(self, values: Tensor) -> Tensor:
        blank = values.new_zeros(self._size)
        return blank.scatter_reduce(0, self._games, values, "amax", include_self=False)

    def choose(self, deterministic: bool) -> Tensor:
        """The likeliest actions, after adding Gumbel noise if a sample is wanted."""
        merit = self._log_probabilities
        if not deterministic:
            merit = merit - (-torch.rand_like(merit).log()).log()
        is_best = merit == self._highest(merit)[self._games]
        best = torch.where(is_best, self._places % self._actions, 0)
        return self._highest(best.float()).long()  # Apple's GPUs cannot reduce int64

    def log_probability(self, actions: Tensor) -> Tensor:
        places = torch.arange(self._size, device=actions.device) * self._actions + actions
        return self._log_probabilities.index_select(0, torch.searchsorted(self._places, places))

    def probabilities(self) -> Tensor:
        """`[games, actions]`, with 0 for the illegal ones."""
        spread = self._log_probabilities.new_zeros(self._size * self._actions)
        spread = spread.index_copy(0, self._places, self._log_probabilities.exp())
        return spread.reshape(self._size, self._actions)

    def entropy(self) -> Tensor:
        return -self._sum(self._log_probabilities.exp() * self._log_probabilities)
