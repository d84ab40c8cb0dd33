"""The networks: observations in, a score for each action and a value out."""

import functools
import inspect
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rummy_env import NUM_ACTIONS, InputError, Rules
from rummy_env.compiled import (
    ALL_ROWS,
    CARDS,
    JOKER_SET,
    MAX_CARDS,
    ON_HIGH,
    ON_SET,
    PASS,
    RUN,
    SET,
    SUITS,
    beyond_high,
    beyond_low,
    bit,
    cards_of,
    shape_of,
)
from rummy_env.errors import describe_failure, quoted
from rummy_env.game.observations import Encoding
from rummy_train.config import NetworkSettings, OwnNetwork
from rummy_train.own_code import load_code

_DEFAULT, _PLAIN = NetworkSettings(), Encoding.of(Rules(), "meld_aware")
_ACES_HIGH: Any = Rules()
_JOKER_ROWS = ALL_ROWS - JOKER_SET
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
    **dict.fromkeys(("joker_depths", "partner_cards", "idle_turns", "idle_turns_left"), 10),
    **dict.fromkeys(("jokers", "jokers_unseen", "jokers_tabled", "partner"), 2),
    **dict.fromkeys(("ace_points", "going_out_bonus"), 25),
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


def _members(*groups: Iterable[int]) -> Tensor:
    """For each group of rows of the action table, which held cards speak for which action."""

    def speakers(kind: int, name: int) -> int:
        if kind < JOKER_SET or shape_of(kind) <= ON_SET:
            return cards_of(kind, name)
        is_high = shape_of(kind) == ON_HIGH  # the card that the joker would be a bridge to
        return beyond_high(bit(name), _ACES_HIGH) if is_high else beyond_low(bit(name))

    boards = [[speakers(int(k), name) for k in kinds for name in range(CARDS)] for kinds in groups]
    return (torch.tensor(boards)[:, None] >> torch.arange(CARDS)[:, None] & 1).float()


class Mlp(nn.Module):
    """The plain baseline. It has to learn each card's part in the game separately."""

    scales: Tensor

    def __init__(self, settings: NetworkSettings, encoding: Encoding) -> None:
        super().__init__()
        self.register_buffer("scales", _scales(encoding.layout), False)
        self.inputs = len(self.scales)
        sizes = [self.inputs] + [settings.width] * (settings.layers - 1)
        self.body = nn.Sequential(
            *(m for n in sizes for m in (_linear(n, settings.width), nn.ReLU()))
        )
        self.scores = _linear(settings.width, encoding.actions, 0.01)
        self.value = _linear(settings.width, 1, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observations.float() * self.scales)
        return self.scores(hidden), self.value(hidden)


class CardNetwork(nn.Module):
    """The same small layers for every card, with a context that is pooled from all of them.

    Each action's score is read off the cards that it moves. Only cards in certain places get a row,
    which saves more than half the work. It reads the part of the observation that is the same for
    any number of players.
    """

    PLACES: tuple[str, ...] = ("in_pile", "hand")  # a card in several counts in the last
    MORE_CARD_INPUTS = 0
    RESIDUAL = False

    card_scales: Tensor
    scalar_scales: Tensor
    scalar_places: Tensor
    meld_members: Tensor
    joker_members: Tensor

    def __init__(self, settings: NetworkSettings = _DEFAULT, encoding: Encoding = _PLAIN) -> None:
        super().__init__()
        self._layout = layout = encoding.layout
        self._has_jokers = has_jokers = encoding.actions > NUM_ACTIONS
        self._planes = [name for name, at in layout.items() if at.stop - at.start == CARDS]
        scalars = [i for name, at in layout.items() if name not in self._planes for i in np.r_[at]]
        scales = _scales(layout)
        self.inputs = len(scales)
        self.register_buffer("card_scales", scales[[layout[p].start for p in self._planes]], False)
        self.register_buffer("scalar_places", torch.tensor(scalars), False)
        self.register_buffer("scalar_scales", scales[scalars], False)
        self.register_buffer("meld_members", _members([SET], [RUN]), False)
        if has_jokers:
            rows = np.split(np.arange(JOKER_SET, ALL_ROWS), 3)
            self.register_buffer("joker_members", _members(*rows), False)

        width, wide = settings.width, 2 * settings.width
        card_inputs, pooled = len(self._planes) + self.MORE_CARD_INPUTS, len(self.PLACES) * width
        self.situation = _linear(len(scalars), wide)
        self.card_layers = nn.ModuleList(
            _linear(width if layer else card_inputs, width, 1, False)
            for layer in range(settings.layers)
        )
        self.context_to_cards = nn.ModuleList(_linear(wide, width, 0.5) for _ in self.card_layers)
        self.cards_to_context = nn.ModuleList(
            _linear(wide + pooled, wide, 1) for _ in self.card_layers
        )
        # Take it, take its twin, and six kinds of play; beside a joker, a set, run or lay-off.
        self.card_scores = _linear(width, 8 + 3 * has_jokers, 0.01)
        # Draw and pass; for a joker, take it, discard it, any set, and each other row with one.
        self.other_scores = _linear(wide, 2 + _JOKER_ROWS * has_jokers, 0.01)
        self.value = nn.Sequential(_linear(wide, wide), nn.ReLU(), _linear(wide, 1, 1))

    def forward(
        self, observations: Tensor, more_context: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """A network that builds on this one can add to the context, which is twice `width` wide."""
        size, places = observations.shape[0], len(self.PLACES)
        scalars = observations.index_select(1, self.scalar_places).float() * self.scalar_scales
        context = self.situation(scalars).relu()
        context = context if more_context is None else context + more_context.to(context.dtype)

        planes = torch.stack([observations[:, self._layout[p]] for p in self._planes]).flatten(1)
        # Older releases of ONNX Runtime do no arithmetic in int8.
        there = [planes[self._planes.index(name)].int().clamp(max=1) for name in self.PLACES]
        place = functools.reduce(torch.maximum, (n * one for n, one in enumerate(there, 1)))
        rows = (place > 0).nonzero()[:, 0]
        groups = places * (rows // CARDS) + place[rows].long()
        padded_rows, groups = _padded(rows), _padded(groups)  # group 0 takes the padding
        games, cards = padded_rows // CARDS, self._describe(planes, padded_rows, context.dtype).T

        for layer, spread, pool in zip(
            self.card_layers, self.context_to_cards, self.cards_to_context, strict=True
        ):
            weights = layer.weight.T.to(context.dtype)
            change = spread(context).index_select(0, games).addmm_(cards, weights).relu_()
            cards = cards + change if self.RESIDUAL and layer is not self.card_layers[0] else change
            sums = cards.new_zeros(1 + places * size, cards.shape[1]).index_add_(0, groups, cards)
            pooled = sums[1:].reshape(size, -1) / 10
            context = context + pool(torch.cat([context, pooled], 1)).relu()

        by_row = self.card_scores(cards)[: rows.shape[0]]
        by_card = by_row.new_zeros(size * CARDS, by_row.shape[1]).index_copy_(0, rows, by_row)
        by_card = by_card.reshape(size, CARDS, -1).transpose(1, 2)
        scores = self._action_scores(observations, by_card, self.other_scores(context))
        return scores, self.value(context)

    def _describe(self, planes: Tensor, rows: Tensor, dtype: torch.dtype) -> Tensor:
        """The inputs of the cards in `rows`, a column for each."""
        own = planes.gather(1, rows.expand(len(self._planes), -1))
        return own.to(dtype) * self.card_scales.to(dtype)[:, None]

    def _action_scores(self, observations: Tensor, by_card: Tensor, others: Tensor) -> Tensor:
        at_depth, sets, runs, single_cards = by_card[:, :8].split([2, 1, 1, 4], dim=1)
        depths = [observations[:, self._layout[name]] for name in ("pile_depth", "twin_depth")]
        reached, with_jokers = [at_depth.flatten(1)], []
        if self._has_jokers:
            depths.append(observations[:, self._layout["joker_depths"]])
            reached.append(others[:, 2:3].expand(-1, depths[-1].shape[1]))
            parts = [by_card[:, 8 + at] @ self.joker_members[at] for at in range(3)]
            for_rows = torch.cat([others[:, 4:5].expand(-1, 2), others[:, 4:]], 1)
            by_row = torch.cat(parts, 1).reshape(-1, _JOKER_ROWS, CARDS) + for_rows[:, :, None]
            with_jokers = [others[:, 3:4], by_row.flatten(1)]
        takes = by_card.new_zeros(by_card.shape[0], MAX_CARDS + 1)
        takes = takes.scatter(1, torch.cat(depths, 1).long(), torch.cat(reached, 1))
        takes = takes[:, 1:PASS]  # depth 0 is not in the pile
        melds = [sets[:, 0] @ self.meld_members[0], runs[:, 0] @ self.meld_members[1]]
        plays = [*melds, single_cards.flatten(1), *with_jokers]
        return torch.cat([others[:, :1], takes, others[:, 1:2], *plays], 1)


class NeighbourNetwork(CardNetwork):
    """Also reads the cards that rivals are known to hold, and where each card's neighbours are.

    So it can tell how near a rival is to going out, which says how long melds may be held back.
    """

    PLACES = ("with_rivals", "in_pile", "hand")
    _WHERE = (*PLACES, "unseen")
    _IN_SUIT = (-2, -1, 1, 2)
    MORE_CARD_INPUTS = len(_WHERE) * (len(_IN_SUIT) + 1)
    RESIDUAL = True

    neighbours: Tensor

    def __init__(self, settings: NetworkSettings, encoding: Encoding = _PLAIN) -> None:
        super().__init__(settings, encoding)
        deck = torch.arange(CARDS).reshape(len(SUITS), -1)
        in_suit = [deck.roll(-distance, 1) for distance in self._IN_SUIT]
        in_rank = [deck.roll(distance, 0) for distance in range(1, len(SUITS))]
        self.register_buffer(
            "neighbours", (torch.stack(in_suit + in_rank) - deck).flatten(1), False
        )

    def _describe(self, planes: Tensor, rows: Tensor, dtype: torch.dtype) -> Tensor:
        where = torch.stack([planes[self._planes.index(name)] for name in self._WHERE])
        near = rows + self.neighbours.gather(1, (rows % CARDS).expand(len(self.neighbours), -1))
        found = where.gather(1, near.flatten().expand(len(where), -1)).to(dtype)
        found = found.reshape(len(where), len(self.neighbours), -1)
        in_suit, in_rank = found[:, : len(self._IN_SUIT)], found[:, len(self._IN_SUIT) :]
        own = super()._describe(planes, rows, dtype)
        # The other suits are added up, so that none is special.
        return torch.cat([own, in_suit.flatten(0, 1), in_rank.sum(1)])


def _padded(indices: Tensor) -> Tensor:
    """In bfloat16 the CPU compiles a routine for each new shape, so let few lengths occur."""
    if not torch.is_autocast_enabled("cpu"):
        return indices
    return nn.functional.pad(indices, (0, -len(indices) % 512))


BUILT_IN = {"mlp": Mlp, "cards": CardNetwork, "neighbours": NeighbourNetwork}


def build_network(settings: NetworkSettings | OwnNetwork, encoding: Encoding) -> nn.Module:
    if isinstance(settings, NetworkSettings):
        return BUILT_IN[settings.kind](settings, encoding)
    network = load_code(settings.kind)
    if not isinstance(network, nn.Module):
        source = getattr(inspect.getmodule(network), "__file__", None) or ""
        try:
            network = network(encoding.size, encoding.actions, **settings.arguments)
        except Exception as error:
            raise InputError(
                "it is built as Net(inputs, actions, **others), from the section's other keys, "
                f"but that raised {describe_failure(error, source)}"
            ) from None
    if not isinstance(network, nn.Module) or not list(network.parameters()):
        raise InputError(f"it must be a torch.nn.Module with weights, not {quoted(network)}")
    return network
