"""The default network, which also knows who runs out of time first."""

import torch
from torch import Tensor, nn

from rummy_env.sim import Encoding
from rummy_train.config import NetworkSettings
from rummy_train.networks.cards import NeighbourNetwork

_COUNTED = ("stock_size", "cards_left", "fewest_rival_cards", "hand_size_0", "turns_left")
_MOST_COUNTED = 15
_MOST_TURNS_SHOWN = 127


class TempoNetwork(NeighbourNetwork):
    """Small counts decide how a deal ends, and exactly so: a stock of 2 is no average of 1 and 3.
    So each count has weights of its own, as has who will draw last and who will move last.
    """

    starts: Tensor

    def __init__(self, settings: NetworkSettings, encoding: Encoding) -> None:
        super().__init__(settings, encoding)
        counts = len(_COUNTED) + 2
        self.register_buffer("starts", torch.arange(counts) * (_MOST_COUNTED + 1), False)
        self.counts = nn.Embedding(counts * (_MOST_COUNTED + 1), 2 * settings.width)
        nn.init.zeros_(self.counts.weight)

    def forward(
        self, observations: Tensor, more_context: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        counted = [self._count(observations, name) for name in _COUNTED]
        later_turns = self._seats_after(observations, self._turns_left(observations))
        later_draws = self._seats_after(observations, self._count(observations, "stock_size"))
        counts = torch.cat([*counted, later_turns, later_draws], 1)
        # Looked up in turn, the whole batch's gradients would queue for the same few rows.
        chosen = self.counts.weight.new_zeros(counts.shape[0], self.counts.num_embeddings)
        chosen = chosen.scatter(1, counts.clamp(max=_MOST_COUNTED) + self.starts, 1.0)
        context = nn.functional.linear(chosen, self.counts.weight.T)
        context = context if more_context is None else context + more_context
        return super().forward(observations, context)

    def _count(self, observations: Tensor, name: str) -> Tensor:
        return self._field(observations, name).int()

    def _seats_after(self, observations: Tensor, left: Tensor) -> Tensor:
        """How many seats follow this one in the last round, when so many turns are left."""
        players = self._count(observations, "players")
        return (left - 1 + players) % players

    def _turns_left(self, observations: Tensor) -> Tensor:
        """While the cap is too far off to be shown, a count that falls with it."""
        thousands, hundreds, tens, units = self._count(observations, "turns").split(1, dim=1)
        turns = 1000 * thousands + 100 * hundreds + 10 * tens + units
        left = self._count(observations, "turns_left")
        return torch.where(left < _MOST_TURNS_SHOWN, left, -turns)


class ShortDeckNetwork(TempoNetwork):
    """Also has a row for each unseen card, so that it can work out which of them a rival holds.

    That costs little in a short deck, and several times the work in a full one.
    """

    PLACES = ("unseen", *TempoNetwork.PLACES)
    USUAL_CARDS = 3
