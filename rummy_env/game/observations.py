"""The observations as users see them: their layout, their spaces, and filling arrays with them."""

import functools
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
from gymnasium import spaces

from rummy_env.engine import kernels
from rummy_env.engine.cards import CARDS, MAX_JOKERS
from rummy_env.engine.layout import (
    EXTENSION,
    FEATURES,
    IN_EXTENSION,
    IN_FEATURES,
    OBSERVATIONS,
    SEAT,
    SHARED,
    TOKEN,
    TOKENS,
    Field,
    widened,
)
from rummy_env.engine.state import Array
from rummy_env.game.rules import Rules, RulesLike
from rummy_env.inputs.validate import choice


@dataclass(frozen=True)
class Encoding:
    """The shape of an observation and its mask."""

    observation: str
    players: int
    extended: bool
    actions: int

    @staticmethod
    def of(rules: Rules, observation: str, extended: bool | None = None) -> "Encoding":
        observation = choice("observation", observation, OBSERVATIONS)
        extended = rules.extended if extended is None else extended
        return _shared(observation, rules.players, extended, rules.num_actions)

    @functools.cached_property
    def fields(self) -> list[Field]:
        seats = [f._replace(name=f"{f.name}_{at}") for at in range(self.players) for f in SEAT]
        fields = [*(FEATURES if self.observation != "standard" else ()), *SHARED, *seats]
        token: Any = TOKEN
        if self.extended:
            fields, token = [*map(widened, (*EXTENSION, *fields))], [*map(widened, TOKEN)]
        history = Field("history", TOKENS * len(token), 0, tuple(f.high for f in token) * TOKENS)
        return fields + [history] * (self.observation == "history")

    @functools.cached_property
    def layout(self) -> dict[str, slice]:
        ends = np.cumsum([field.size for field in self.fields]).tolist()
        return {f.name: slice(end - f.size, end) for f, end in zip(self.fields, ends, strict=True)}

    @functools.cached_property
    def size(self) -> int:
        return sum(field.size for field in self.fields)

    @functools.cached_property
    def standard_at(self) -> int:
        """Where the standard observation's own fields begin."""
        return (
            self.extended * IN_EXTENSION.size + (self.observation != "standard") * IN_FEATURES.size
        )

    def empty(self, rows: int) -> tuple[Array, Array]:
        """Arrays for observations and masks."""
        return np.empty((rows, self.size), np.int8), np.empty((rows, self.actions), np.int8)

    def fit(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        """Arrays for more players, or for fewer actions, in this shape."""
        if lacking := self.actions - masks.shape[1]:
            masks = np.pad(masks, ((0, 0), (0, lacking)))
        return observations[:, : self.size], masks

    def add_extras(self, views: Array, observations: Array, spans: Array, log: Array) -> None:
        """Write what stands before and after the standard observation's own fields."""
        if self.extended:
            kernels.add_extension(views, observations)
        if self.observation != "standard":
            kernels.add_features(views, observations, self.extended * IN_EXTENSION.size)
        if self.observation == "history":
            kernels.add_tokens(views, observations, spans, log)

    def encode(self, views: Array, spans: Array, log: Array) -> tuple[Array, Array]:
        """The observations and masks of view records, whose histories are `spans` of `log`."""
        observations, masks = self.empty(len(views))
        kernels.observe(views, observations, masks, self.standard_at)
        self.add_extras(views, observations, spans, log)
        return observations, masks


_shared = functools.cache(Encoding)


def observation_layout(players: int | RulesLike, observation: str = "standard") -> dict[str, slice]:
    """Where each field stands. A seat's fields end in its distance to the observer's left.

    Give the rules; for rules that are not `extended`, the number of players will do.

    >>> observation_layout(2)["hand"], observation_layout("pagat")["named"]
    (slice(0, 52, None), slice(0, 52, None))
    """
    given: Any = players
    rules = Rules(players=given) if isinstance(players, Number) else Rules.load(given)
    return dict(Encoding.of(rules, observation).layout)


def box_of(fields: list[Field], dtype: Any = np.int8) -> spaces.Box:
    low = np.concatenate([np.broadcast_to(field.low, field.size) for field in fields])
    high = np.concatenate([np.broadcast_to(field.high, field.size) for field in fields])
    return spaces.Box(low.astype(dtype), high.astype(dtype), dtype=dtype)


def card_counts(rules: Rules, *boards: Array) -> Array:
    """Arrays of bitboards as one array of counts, with a last axis for the cards and any joker."""
    as_bytes = np.stack(boards).astype("<i8")[..., None].view(np.uint8)
    bits = np.unpackbits(as_bytes, -1, CARDS + MAX_JOKERS, "little").sum(axis=0, dtype=np.int8)
    bits[..., CARDS] = bits[..., CARDS:].sum(axis=-1)
    return np.ascontiguousarray(bits[..., : CARDS + bool(rules.jokers)])


def card_boards(counts: Array) -> tuple[Array, Array]:
    """The cards and the twins, as bitboards: the reverse of `card_counts`."""
    bits, cards = 1 << np.arange(CARDS), counts[..., :CARDS]
    jokers = (1 << counts[..., CARDS:].sum(axis=-1, dtype=np.int64)) - 1
    return ((cards > 0) @ bits) | (jokers << CARDS), (cards > 1) @ bits
