"""A critic that sees the hidden cards. It helps any network to train, and is never exported."""

import torch
from torch import Tensor, nn

from rummy_env import MAX_PLAYERS
from rummy_env.compiled import CARDS, SUITS
from rummy_env.sim import Encoding
from rummy_train.device.rows import card_rows
from rummy_train.networks.layers import linear

_WIDTH = 32
_RANKS = CARDS // len(SUITS)
_PLACES = 7
_USUAL_CARDS, _USUAL_STOCK = 10, 20


class TrueStateCritic(nn.Module):
    """It corrects a network's own value, so it has to learn only what the hidden cards add.

    The same layers read each card that another seat holds or that is about to be drawn, together
    with where the cards next to it are.
    """

    near: Tensor

    def __init__(self, encoding: Encoding) -> None:
        super().__init__()
        self._layout = encoding.layout
        deck = torch.arange(CARDS).reshape(len(SUITS), _RANKS)
        in_suit = [deck.roll(distance, 1) for distance in range(-2, 3)]
        in_rank = [deck.roll(distance, 0) for distance in range(1, len(SUITS))]
        self.register_buffer("near", torch.stack(in_suit + in_rank).flatten(1).T, False)
        self.surroundings = linear(self.near.shape[1] * _PLACES, _WIDTH)
        self.ranks = nn.Embedding(_RANKS, _WIDTH)
        nn.init.zeros_(self.ranks.weight)
        self.card_layer = nn.Sequential(nn.ReLU(), linear(_WIDTH, _WIDTH), nn.ReLU())
        phases = self._layout["phase"].stop - self._layout["phase"].start
        self.correction = nn.Sequential(
            linear(_WIDTH + phases + 2, 2 * _WIDTH), nn.ReLU(), linear(2 * _WIDTH, 1, 0.01)
        )

    def forward(self, observations: Tensor, hidden_cards: Tensor, own_values: Tensor) -> Tensor:
        """The values of the true states, as `[batch, 1]`. No gradient reaches `own_values`."""
        fields = {name: observations[:, at] for name, at in self._layout.items()}
        planes = hidden_cards[:, :, :CARDS]
        depths = planes[:, MAX_PLAYERS]
        hidden = [planes[:, 1] > 0, _further_hands(planes, fields), depths == 1, depths == 2]
        open_ends = fields["set_ends"] | fields["high_ends"] | fields["low_ends"]
        shown = [fields["hand"] > 0, fields["pile_depth"] > 0, open_ends > 0]
        places = torch.stack(hidden + shown, 2).flatten(1).to(torch.int8)
        entries = _PLACES * self.near[:, :, None] + torch.arange(_PLACES, device=places.device)

        rows = card_rows(torch.stack(hidden).any(0).int(), 1)
        inputs = rows.read(places, entries.flatten(1).int()).float()
        by_card = self.surroundings(inputs)
        pooled = rows.pool(
            self.card_layer(by_card + self.ranks(rows.numbers % _RANKS).to(by_card.dtype))
        )

        own_values = own_values.detach()
        situation = fields["phase"], fields["stock_size"] / _USUAL_STOCK, own_values
        return own_values + self.correction(torch.cat([pooled / _USUAL_CARDS, *situation], 1))


def _further_hands(planes: Tensor, fields: dict[str, Tensor]) -> Tensor:
    """For each card, 1 if a rival beyond the next seat holds it, or else -1 if the partner does."""
    held = planes[:, 2:MAX_PLAYERS] > 0
    if "partner" not in fields:
        return held.any(1)
    is_partner = (torch.arange(2, MAX_PLAYERS, device=held.device) == fields["partner"])[..., None]
    return torch.where((held & ~is_partner).any(1), 1, -held.any(1).to(torch.int8))
