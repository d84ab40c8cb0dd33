"""The default network, which also knows who runs out of time first."""

import functools

import torch
from torch import Tensor, nn

from rummy_env.game.observations import Encoding
from rummy_train.config import NetworkSettings
from rummy_train.networks.cards import NeighbourNetwork

_COUNTED = ("stock_size", "cards_left", "fewest_rival_cards", "hand_size_0", "turns_left")
_MOST_COUNTED = 15
_USUAL_MAX_TURNS, _MOST_TURNS_SHOWN = 200, 127
_TWO_DECKS, _REFILL = 0, 5  # places among the observation's options
_PATIENCE = 40  # turns, by which most deals that have not stalled are over
# Further turns for a long stock, and for a card that melds: even those can go round in circles.
_REPRIEVE = 60
_IMPATIENCE = 0.5  # taken off a score for each further turn
# A long run against a rival that stalls learns to outbid that, so in the end it is all but barred.
_MOST_OVERDUE, _BARRED = 20, 1000.0


class TempoNetwork(NeighbourNetwork):
    """Small counts decide how a deal ends, and exactly so: a stock of 2 is no average of 1 and 3.
    So each count has weights of its own, as has who will draw last and who will move last.

    When both sides wait for the other to table, the wait is won by whoever moves last before the
    turn cap. Any other seat may as well give way, so it comes to shun idle takes of the top card.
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
        _, later_turns = self._clock(observations)
        later_draws = self._seats_after(observations, self._count(observations, "stock_size"))
        counts = torch.cat([*counted, later_turns, later_draws], 1)
        context = self.counts(counts.clamp(max=_MOST_COUNTED) + self.starts).sum(1)
        context = context if more_context is None else context + more_context
        return super().forward(observations, context)

    def _count(self, observations: Tensor, name: str) -> Tensor:
        return self._field(observations, name).int()

    def _seats_after(self, observations: Tensor, left: Tensor) -> Tensor:
        """How many seats follow this one in the last round, when so many turns are left."""
        players = self._count(observations, "players")
        return (left - 1 + players) % players

    def _clock(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The turns so far, and how many seats will move after this one's last."""
        thousands, hundreds, tens, units = self._count(observations, "turns").split(1, dim=1)
        turns = 1000 * thousands + 100 * hundreds + 10 * tens + units
        left = self._count(observations, "turns_left")
        left = torch.where(left < _MOST_TURNS_SHOWN, left, (_USUAL_MAX_TURNS - turns).abs())
        return turns, self._seats_after(observations, left)

    def _reluctance(self, observations: Tensor) -> Tensor:
        turns, later_turns = self._clock(observations)
        overdue = (turns - self._patience(observations)).clamp(min=0) * (later_turns > 0)
        return _IMPATIENCE * overdue + _BARRED * (overdue > _MOST_OVERDUE)

    def _patience(self, observations: Tensor) -> Tensor:
        """The turn from which taking the top card is shunned."""
        count = functools.partial(self._count, observations)
        from_top = ((count("pile_depth") == 1) * count("take_points")).sum(1, keepdim=True)
        is_useful = from_top > count("table_points")
        if self._has_jokers:
            is_useful |= count("joker_depths")[:, :1] == 1
        is_long = count("options")[:, [_TWO_DECKS, _REFILL]].amax(1, keepdim=True)
        return _PATIENCE + _REPRIEVE * (is_long + is_useful)
