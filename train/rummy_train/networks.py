"""The networks: observations in, a score for each action and a value out."""

import numpy as np
import torch
from torch import Tensor, nn

from rummy_env import NUM_ACTIONS, observation_layout
from rummy_env.engine.actions import PASS, RUN, SET, cards_of
from rummy_env.engine.cards import CARDS
from rummy_train.config import NetworkSettings

# A usual size for each field that counts more than a few, to bring all inputs near 1.
_USUAL = {
    **dict.fromkeys(("points", "pile_depth", "twin_depth", "pile_size"), 10),
    **dict.fromkeys(("hand_size", "cards_left", "take_cards_left", "fewest_rival_cards"), 8),
    **dict.fromkeys(("table_points", "leftover", "take_points", "take_leftover"), 30),
    **dict.fromkeys(("own_need", "rival_need", "lead"), 50),
    **dict.fromkeys(("turns", "deals", "total", "melded"), 10),
    "stock_size": 20,
    "turns_left": 127,
    "players": 4,
}


def _scales(layout: dict[str, slice]) -> Tensor:
    sizes = [place.stop - place.start for place in layout.values()]
    usual = [_USUAL.get(name.rstrip("_0123456789"), 1) for name in layout]
    return 1 / torch.tensor(np.repeat(usual, sizes), dtype=torch.float32)


def _linear(inputs: int, outputs: int, gain: float = 2**0.5, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.orthogonal_(layer.weight, gain)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


class Mlp(nn.Module):
    """The plain baseline. It has to learn each card's part in the game separately."""

    scales: Tensor

    def __init__(self, settings: NetworkSettings, players: int, observation: str) -> None:
        super().__init__()
        self.register_buffer("scales", _scales(observation_layout(players, observation)), False)
        self.inputs = len(self.scales)
        sizes = [self.inputs] + [settings.width] * (settings.layers - 1)
        self.body = nn.Sequential(
            *(m for n in sizes for m in (_linear(n, settings.width), nn.ReLU()))
        )
        self.scores = _linear(settings.width, NUM_ACTIONS, 0.01)
        self.value = _linear(settings.width, 1, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observations.float() * self.scales)
        return self.scores(hidden), self.value(hidden)


class CardNetwork(nn.Module):
    """The same small layers for every card, with a context that is pooled from all of them.

    Each action's score is read off the cards that it moves. Only cards in the hand or the pile can
    be moved, so only they get a row, which saves more than half the work. It reads the part of the
    observation that is the same for any number of players.
    """

    card_scales: Tensor
    scalar_scales: Tensor
    scalar_places: Tensor
    meld_members: Tensor

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        layout = observation_layout(2, "meld_aware")
        planes = {name: at for name, at in layout.items() if at.stop - at.start == CARDS}
        scalars = [i for name, at in layout.items() if name not in planes for i in np.r_[at]]
        scales = _scales(layout)
        self.inputs = len(scales)
        self._layout, self._planes = layout, list(planes.values())
        self.register_buffer("card_scales", scales[[at.start for at in self._planes]], False)
        self.register_buffer("scalar_places", torch.tensor(scalars), False)
        self.register_buffer("scalar_scales", scales[scalars], False)
        members = [
            [[cards_of(kind, name) >> card & 1 for name in range(CARDS)] for card in range(CARDS)]
            for kind in (SET, RUN)
        ]
        self.register_buffer("meld_members", torch.tensor(members, dtype=torch.float32), False)

        width, wide = settings.width, 2 * settings.width
        self.situation = _linear(len(scalars), wide)
        self.card_layers = nn.ModuleList(
            _linear(width if layer else len(planes), width, 1, False)
            for layer in range(settings.layers)
        )
        self.context_to_cards = nn.ModuleList(_linear(wide, width, 0.5) for _ in self.card_layers)
        self.cards_to_context = nn.ModuleList(_linear(2 * wide, wide, 1) for _ in self.card_layers)
        self.card_scores = _linear(
            width, 8, 0.01
        )  # take it, take its twin, and each row of actions
        self.other_scores = _linear(wide, 2, 0.01)  # draw, pass
        self.value = nn.Sequential(_linear(wide, wide), nn.ReLU(), _linear(wide, 1, 1))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        size = observations.shape[0]
        hand, depth, twin_depth = (
            observations[:, self._layout[name]].long()
            for name in ("hand", "pile_depth", "twin_depth")
        )
        rows = (hand + depth).reshape(-1).nonzero()[:, 0]
        game = rows // CARDS
        group = 2 * game + (hand.reshape(-1)[rows] > 0)  # a game's pile, or its hand
        planes = torch.stack([observations[:, at] for at in self._planes]).flatten(1)
        cards = planes.gather(1, rows.expand(len(self._planes), -1)).float().T * self.card_scales
        scalars = observations.index_select(1, self.scalar_places).float() * self.scalar_scales

        context = self.situation(scalars).relu()
        for layer, spread, pool in zip(
            self.card_layers, self.context_to_cards, self.cards_to_context, strict=True
        ):
            cards = spread(context).index_select(0, game).addmm_(cards, layer.weight.T).relu_()
            sums = cards.new_zeros(2 * size, cards.shape[1]).index_add(0, group, cards)
            context = context + pool(torch.cat([context, sums.reshape(size, -1) / 10], 1)).relu()

        by_card = cards.new_zeros(size * CARDS, 8).index_copy(0, rows, self.card_scores(cards))
        by_card = by_card.reshape(size, CARDS, 8).transpose(1, 2)
        take, take_twin, sets, runs, single_cards = by_card.split([1, 1, 1, 1, 4], dim=1)
        takes = cards.new_zeros(
            size, PASS + 1
        ).scatter(  # depth 0, not in the pile, is cut off below
            1, torch.cat([depth, twin_depth], 1), torch.cat([take, take_twin], 1).flatten(1)
        )
        draw, decline = self.other_scores(context).split(1, dim=1)
        melds = [sets[:, 0] @ self.meld_members[0], runs[:, 0] @ self.meld_members[1]]
        scores = torch.cat([draw, takes[:, 1:PASS], decline, *melds, single_cards.flatten(1)], 1)
        return scores, self.value(context)


def masked(scores: Tensor, masks: Tensor) -> Tensor:
    """Illegal actions get a score that is finite, so that their entropy is 0 and not NaN."""
    return torch.where(masks.bool(), scores, -1e8)


Network = Mlp | CardNetwork


def build_network(settings: NetworkSettings, players: int, observation: str) -> Network:
    return Mlp(settings, players, observation) if settings.kind == "mlp" else CardNetwork(settings)
