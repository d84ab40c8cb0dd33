"""The learner's distribution over its moves."""

import torch
from torch import Tensor

from rummy_train.device.rows import legal_columns

_NEVER = -1e9  # a score of minus infinity would make the entropy NaN


class LegalChoices:
    """A softmax over each game's legal actions, which are about one in forty."""

    def __init__(self, scores: Tensor, masks: Tensor) -> None:
        self._shape = scores.shape
        self._actions, self._is_legal = legal_columns(masks)
        scores = scores.gather(1, self._actions).masked_fill(~self._is_legal, _NEVER)
        self._logs, self._chances = scores.log_softmax(1), scores.softmax(1)  # `exp` is slower

    def log_probability(self, actions: Tensor) -> Tensor:
        is_chosen = (self._actions == actions[:, None]) & self._is_legal
        return torch.where(is_chosen, self._logs, 0).sum(1)

    def probabilities(self) -> Tensor:
        """`[games, actions]`, with 0 for the illegal ones."""
        return self._logs.new_zeros(self._shape).scatter_add(1, self._actions, self._chances)

    def entropy(self) -> Tensor:
        return -(self._chances * self._logs).sum(1)
