"""Networks that read each card with the same small layers."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rummy_env import NUM_ACTIONS, Rules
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
from rummy_env.sim import Encoding
from rummy_train.config import NetworkSettings
from rummy_train.device.rows import card_rows
from rummy_train.networks.layers import input_scales, linear

_DEFAULT, _PLAIN = NetworkSettings(), Encoding.of(Rules(), "meld_aware")
_ACES_HIGH: Any = Rules()
_JOKER_ROWS = ALL_ROWS - JOKER_SET


def _members(*groups: Iterable[int]) -> Tensor:
    """For each group of rows of the action table, which held cards speak for which action."""

    def speakers(kind: int, name: int) -> int:
        if kind < JOKER_SET or shape_of(kind) <= ON_SET:
            return cards_of(kind, name)
        is_high = shape_of(kind) == ON_HIGH  # the card that the joker would be a bridge to
        return beyond_high(bit(name), _ACES_HIGH) if is_high else beyond_low(bit(name))

    boards = [[speakers(int(k), name) for k in kinds for name in range(CARDS)] for kinds in groups]
    return ((torch.tensor(boards)[:, None] >> torch.arange(CARDS)[:, None]) & 1).float()


class CardNetwork(nn.Module):
    """The same small layers for every card, with a context that is pooled from all of them.

    Each action's score is read off the cards that it moves. Only cards in certain places count,
    which saves a CPU more than half the work. It reads the part of the observation that is the same
    for any number of players.

    Args:
        settings: Its `width` and `layers`, by default those of the default config.
        encoding: The shape of its observations and masks, by default `meld_aware` under `classic`.
    """

    PLACES: tuple[str, ...] = ("in_pile", "hand")  # a card in several counts in the last
    MORE_CARD_INPUTS = 0
    RESIDUAL = False
    USUAL_CARDS = 10  # in one place, to bring their sum near 1

    card_entries: Tensor
    card_inputs: Tensor
    scalar_scales: Tensor
    scalar_places: Tensor
    meld_members: Tensor
    joker_members: Tensor

    def __init__(self, settings: NetworkSettings = _DEFAULT, encoding: Encoding = _PLAIN) -> None:
        super().__init__()
        self._layout = layout = encoding.layout
        self._has_jokers = has_jokers = encoding.actions > NUM_ACTIONS
        self._planes = [name for name, at in layout.items() if at.stop - at.start == CARDS]
        self._scalars = [name for name in layout if name not in self._planes]
        scalars = [place for name in self._scalars for place in np.r_[layout[name]]]
        scales = input_scales(layout)
        # Where an observation speaks of each card, and how those entries make the card's inputs.
        entries = self._entries(self._planes, torch.arange(CARDS)[:, None])
        self.register_buffer("card_entries", entries, False)
        self.register_buffer("card_inputs", scales[entries[0]].diag(), False)
        self.register_buffer("scalar_places", torch.tensor(scalars), False)
        self.register_buffer("scalar_scales", scales[scalars], False)
        self.register_buffer("meld_members", _members([SET], [RUN]), False)
        if has_jokers:
            rows = np.split(np.arange(JOKER_SET, ALL_ROWS), 3)
            self.register_buffer("joker_members", _members(*rows), False)

        width, wide = settings.width, 2 * settings.width
        card_inputs, pooled = len(self._planes) + self.MORE_CARD_INPUTS, len(self.PLACES) * width
        self.situation = linear(len(scalars), wide)
        self.card_layers = nn.ModuleList(
            linear(width if layer else card_inputs, width, 1, False)
            for layer in range(settings.layers)
        )
        self.context_to_cards = nn.ModuleList(linear(wide, width, 0.5) for _ in self.card_layers)
        self.cards_to_context = nn.ModuleList(
            linear(wide + pooled, wide, 1) for _ in self.card_layers
        )
        # Take it, take its twin, and six kinds of play; beside a joker, a set, run or lay-off.
        self.card_scores = linear(width, 11 if has_jokers else 8, 0.01)
        # Draw and pass; for a joker, take it, discard it, any set, and each other row with one.
        self.other_scores = linear(wide, 2 + _JOKER_ROWS if has_jokers else 2, 0.01)
        self.value = nn.Sequential(linear(wide, wide), nn.ReLU(), linear(wide, 1, 1))

    def forward(
        self, observations: Tensor, more_context: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The scores `[batch, actions]` and the values `[batch, 1]`.

        Args:
            observations: `int8` observations that begin as `meld_aware` ones do.
            more_context: `[batch, 2 * width]`, which a network that builds on this one adds to the
                context.
        """
        scalars = observations.gather(1, self.scalar_places.expand(observations.shape[0], -1))
        context = self.situation(scalars.float() * self.scalar_scales).relu()
        context = context if more_context is None else context + more_context.to(context.dtype)

        # Older releases of ONNX Runtime do no arithmetic in int8.
        there = [self._field(observations, name).int().clamp(max=1) for name in self.PLACES]
        place = functools.reduce(torch.maximum, (n * one for n, one in enumerate(there, 1)))
        rows = card_rows(place, len(self.PLACES))
        cards = rows.read(observations, self.card_entries).to(context.dtype)

        for layer, spread, pool in zip(
            self.card_layers, self.context_to_cards, self.cards_to_context, strict=True
        ):
            is_first = layer is self.card_layers[0]
            own: Any = layer.weight
            weights = (own @ self.card_inputs if is_first else own).T
            change = rows.layer(cards, weights, spread(context)).relu_()
            cards = cards + change if self.RESIDUAL and not is_first else change
            pooled = rows.pool(cards) / self.USUAL_CARDS
            context = context + pool(torch.cat([context, pooled], 1)).relu()

        by_card = rows.by_card(self.card_scores(cards)).transpose(1, 2)
        scores = self._action_scores(observations, by_card, self.other_scores(context))
        return scores, self.value(context)

    def _field(self, observations: Tensor, name: str) -> Tensor:
        return observations[:, self._layout[name]]

    def _entries(self, planes: Iterable[str], cards: Tensor) -> Tensor:
        """For each row of `cards`, where each of them stands in each of the planes."""
        starts = torch.tensor([self._layout[name].start for name in planes])
        return (cards[:, :, None] + starts).flatten(1).int()  # half the memory traffic of int64

    def inherit(self, parent: "CardNetwork") -> None:
        """Take another network's weights, so as to play as it does.

        It must have the same width and layers, and may have fewer inputs and actions.
        """
        weights = {name: one.clone() for name, one in self.state_dict().items()}
        columns = {
            "situation.weight": _places(parent._scalar_names(), self._scalar_names()),
            "card_layers.0.weight": _places(parent._card_names(), self._card_names()),
        }
        pooled = _places(parent._context_names(), self._context_names())
        columns |= {f"cards_to_context.{at}.weight": pooled for at in range(len(self.card_layers))}
        for name, inherited in parent.state_dict().items():
            if name in columns:
                weights[name].zero_()[:, columns[name]] = inherited
            else:
                weights[name][: len(inherited)] = inherited
        self.load_state_dict(weights)

    def _scalar_names(self) -> list[Any]:
        sizes = {name: self._layout[name].stop - self._layout[name].start for name in self._scalars}
        return [(name, at) for name, size in sizes.items() for at in range(size)]

    def _context_names(self) -> list[Any]:
        width = self.card_scores.in_features
        return [*range(2 * width), *((name, at) for name in self.PLACES for at in range(width))]

    def _card_names(self) -> list[Any]:
        return [*self._planes, *range(self.MORE_CARD_INPUTS)]

    def _action_scores(self, observations: Tensor, by_card: Tensor, others: Tensor) -> Tensor:
        at_depth, sets, runs, single_cards = by_card[:, :8].split([2, 1, 1, 4], dim=1)
        depths = [self._field(observations, name) for name in ("pile_depth", "twin_depth")]
        reached, with_jokers = [at_depth.flatten(1)], []
        if self._has_jokers:
            depths.append(self._field(observations, "joker_depths"))
            reached.append(others[:, 2:3].expand(-1, depths[-1].shape[1]))
            parts = [by_card[:, 8 + at] @ self.joker_members[at] for at in range(3)]
            for_rows = torch.cat([others[:, 4:5].expand(-1, 2), others[:, 4:]], 1)
            by_row = torch.cat(parts, 1).reshape(-1, _JOKER_ROWS, CARDS) + for_rows[:, :, None]
            with_jokers = [others[:, 3:4], by_row.flatten(1)]
        takes = by_card.new_zeros(by_card.shape[0], MAX_CARDS + 1)
        takes = takes.scatter(1, torch.cat(depths, 1).long(), torch.cat(reached, 1))
        melds = [sets[:, 0] @ self.meld_members[0], runs[:, 0] @ self.meld_members[1]]
        plays = [*melds, single_cards.flatten(1), *with_jokers]
        takes = takes[:, 1:PASS]  # depth 0 is not in the pile
        return torch.cat([others[:, :1], takes, others[:, 1:2], *plays], 1)


class NeighbourNetwork(CardNetwork):
    """Also reads the cards that rivals are known to hold, and where each card's neighbours are.

    So it can tell how near a rival is to going out, which says how long melds may be held back.
    """

    PLACES: tuple[str, ...] = ("with_rivals", "in_pile", "hand")
    _WHERE = (*PLACES, "unseen")
    _IN_SUIT = (-2, -1, 1, 2)
    MORE_CARD_INPUTS = len(_WHERE) * (len(_IN_SUIT) + 1)
    RESIDUAL = True

    def __init__(self, settings: NetworkSettings, encoding: Encoding = _PLAIN) -> None:
        super().__init__(settings, encoding)
        deck = torch.arange(CARDS).reshape(len(SUITS), -1)
        in_suit = [deck.roll(-distance, 1) for distance in self._IN_SUIT]
        in_rank = [deck.roll(distance, 0) for distance in range(1, len(SUITS))]
        near = self._entries(self._WHERE, torch.stack(in_suit + in_rank).flatten(1).T)
        self.card_entries = torch.cat([self.card_entries, near], 1)
        # The other suits are added up, so that none is special.
        places, same_suit = torch.eye(len(self._WHERE)), torch.eye(len(in_suit))
        by_distance = torch.einsum("pq,de->pdeq", places, same_suit).flatten(2).flatten(0, 1)
        self.card_inputs = torch.block_diag(
            self.card_inputs, by_distance, places.repeat(1, len(in_rank))
        )


def _places(some: list[Any], among: list[Any]) -> list[int]:
    return [among.index(one) for one in some]
