"""The observations as users see them: their layout, their spaces, and filling arrays with them."""

import functools
import operator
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
        """The encoding of a game's observations. The arguments are those of `Task`."""
        observation = choice("observation", observation, OBSERVATIONS)
        extended = rules.extended if extended is None else extended
        return _shared(observation, rules.players, extended, rules.num_actions)

    @functools.cached_property
    def fields(self) -> list[Field]:
        """The fields of an observation, in order."""
        seats = [f._replace(name=f"{f.name}_{at}") for at in range(self.players) for f in SEAT]
        fields = [*SHARED, *seats]
        if self.observation != "standard":
            fields = [*FEATURES, *fields]
        if self.extended:
            fields = [widened(field) for field in (*EXTENSION, *fields)]
        if self.observation == "history":
            token = map(widened, TOKEN) if self.extended else TOKEN
            highs: Any = tuple(field.high for field in token) * TOKENS
            fields.append(Field("history", len(highs), 0, highs))
        return fields

    @functools.cached_property
    def layout(self) -> dict[str, slice]:
        """The slice of each field."""
        return layout_of(self.fields)

    @functools.cached_property
    def size(self) -> int:
        """The length of an observation."""
        return sum(field.size for field in self.fields)

    @functools.cached_property
    def standard_at(self) -> int:
        """Where the standard observation's own fields begin."""
        return self.layout["hand"].start

    def empty(self, rows: int) -> tuple[Array, Array]:
        """Arrays for observations and masks, with nothing in them yet."""
        return np.empty((rows, self.size), np.int8), np.empty((rows, self.actions), np.int8)

    def fit(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        """Cut or pad arrays to this shape, if they are for more players or fewer actions."""
        if lacking := self.actions - masks.shape[1]:
            masks = np.pad(masks, ((0, 0), (0, lacking)))
        return observations[:, : self.size], masks

    def add_extras(
        self,
        views: Array,
        observations: Array,
        spans: Array,
        log: Array,
        launch: Any = operator.call,
    ) -> None:
        """Write what stands before and after the standard observation's own fields.

        `launch` is what calls a kernel, if the arrays are a GPU's.
        """
        if self.extended:
            launch(kernels.add_extension, views, observations)
        if self.observation != "standard":
            launch(kernels.add_features, views, observations, self.layout["points"].start)
        if self.observation == "history":
            launch(kernels.add_tokens, views, observations, spans, log)

    def encode(self, views: Array, spans: Array, log: Array) -> tuple[Array, Array]:
        """The observations and masks of view records, whose histories are `spans` of `log`."""
        observations, masks = self.empty(len(views))
        kernels.observe(views, observations, masks, self.standard_at)
        self.add_extras(views, observations, spans, log)
        return observations, masks


_shared = functools.cache(Encoding)


def observation_layout(players: int | RulesLike, observation: str = "standard") -> dict[str, slice]:
    """The slice of each field in a `standard`, `meld_aware` or `history` observation.

    `players` is the rules. If they are not `extended`, the number of players will do. The name of a
    seat's field ends in that seat's distance to the observer's left.

    Examples:
        >>> observation_layout(2)["hand"], observation_layout("pagat")["named"]
        (slice(0, 52, None), slice(0, 52, None))
    """
    given: Any = players
    rules = Rules(players=given) if isinstance(players, Number) else Rules.load(given)
    return dict(Encoding.of(rules, observation).layout)


def layout_of(fields: list[Field]) -> dict[str, slice]:
    ends = np.cumsum([field.size for field in fields]).tolist()
    return {f.name: slice(end - f.size, end) for f, end in zip(fields, ends, strict=True)}


def box_of(fields: list[Field], dtype: Any = np.int8) -> spaces.Box:
    low = np.concatenate([np.broadcast_to(field.low, field.size) for field in fields])
    high = np.concatenate([np.broadcast_to(field.high, field.size) for field in fields])
    return spaces.Box(low.astype(dtype), high.astype(dtype), dtype=dtype)


def card_counts(rules: Rules, *boards: Array) -> Array:
    """Arrays of bitboards as one array of counts, with a last axis for the cards and any joker."""
    as_bytes = np.stack(boards).astype("<i8")[..., None].view(np.uint8)
    bits = np.unpackbits(as_bytes, -1, CARDS + MAX_JOKERS, "little").sum(axis=0, dtype=np.int8)
    bits[..., CARDS] = bits[..., CARDS:].sum(axis=-1)
    width = CARDS + 1 if rules.jokers else CARDS
    return np.ascontiguousarray(bits[..., :width])


def card_boards(counts: Array) -> tuple[Array, Array]:
    """The cards and the twins, as bitboards: the reverse of `card_counts`."""
    bits, cards = 1 << np.arange(CARDS), counts[..., :CARDS]
    jokers = (1 << counts[..., CARDS:].sum(axis=-1, dtype=np.int64)) - 1
    return ((cards > 0) @ bits) | (jokers << CARDS), (cards > 1) @ bits
