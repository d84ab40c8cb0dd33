"""A trained network, and a second one that takes over near the end of the stock."""

import torch
from torch import Tensor, nn

from rummy_agents.search import ENDING_STOCK
from rummy_env.sim import Encoding
from rummy_train.config import NetworkSettings
from rummy_train.device.loops import is_traced
from rummy_train.device.rows import keeps_all_rows, on_rows
from rummy_train.networks.cards import CardNetwork
from rummy_train.networks.tempo import ShortDeckNetwork, TempoNetwork


class _Ending(ShortDeckNetwork):
    """By now the unseen cards are few, and most of them are in the rivals' hands."""

    USUAL_CARDS = TempoNetwork.USUAL_CARDS  # or it would not begin by playing as its parent does


class EndgameNetwork(nn.Module):
    """Only the ending learns. Steps that are large enough to teach it would spoil the rest."""

    def __init__(self, settings: NetworkSettings, encoding: Encoding) -> None:
        super().__init__()
        self._stock_size = encoding.layout["stock_size"]
        self.early = TempoNetwork(settings, encoding).requires_grad_(False)
        self.ending = _Ending(settings, encoding)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        is_ending = observations[:, self._stock_size].int() <= ENDING_STOCK
        if not keeps_all_rows(observations) and not is_traced() and is_ending.all():
            return self.ending.forward(observations)  # as in every playout of an ending
        early = on_rows(self.early, observations, ~is_ending[:, 0])
        ending = on_rows(self.ending, observations, is_ending[:, 0])
        return torch.where(is_ending, ending[0], early[0]), torch.where(
            is_ending, ending[1], early[1]
        )

    def inherit(self, parent: CardNetwork) -> None:
        self.early.inherit(parent)
        self.ending.inherit(parent)
