"""The observations as users see them: their layout, their spaces, and filling arrays with them."""

import functools
from typing import Any

import numpy as np
from gymnasium import spaces

from rummy_env.engine import kernels
from rummy_env.engine.actions import NUM_ACTIONS
from rummy_env.engine.cards import CARDS
from rummy_env.engine.layout import (
    FEATURES,
    IN_FEATURES,
    OBSERVATIONS,
    SEAT,
    SHARED,
    TOKEN,
    TOKENS,
    Field,
)
from rummy_env.engine.state import MAX_PLAYERS, Array
from rummy_env.inputs.validate import choice, integer

# Where the standard observation stands within each kind.
STANDARD_AT = dict.fromkeys(OBSERVATIONS, IN_FEATURES.size) | {"standard": 0}


def observation_fields(players: int, observation: str) -> list[Field]:
    players = integer("players", players, 2, MAX_PLAYERS)
    observation = choice("observation", observation, OBSERVATIONS)
    seats = [f._replace(name=f"{f.name}_{place}") for place in range(players) for f in SEAT]
    tokens = Field("history", TOKENS * len(TOKEN), 0, tuple(f.high for f in TOKEN) * TOKENS)  # type: ignore[arg-type]
    features = FEATURES if observation != "standard" else ()
    return [*features, *SHARED, *seats, *[tokens] * (observation == "history")]


def observation_layout(players: int, observation: str = "standard") -> dict[str, slice]:
    """Where each field stands. A seat's fields end in its distance to the observer's left.

    >>> observation_layout(2)["hand"]
    slice(0, 52, None)
    """
    layout, start = {}, 0
    for field in observation_fields(players, observation):
        layout[field.name] = slice(start, start + field.size)
        start += field.size
    return layout


@functools.cache
def observation_size(players: int, observation: str) -> int:
    return sum(field.size for field in observation_fields(players, observation))


def box_of(fields: list[Field], dtype: Any = np.int8) -> spaces.Box:
    low = np.concatenate([np.broadcast_to(field.low, field.size) for field in fields])
    high = np.concatenate([np.broadcast_to(field.high, field.size) for field in fields])
    return spaces.Box(low.astype(dtype), high.astype(dtype), dtype=dtype)


def empty_encoding(size: int, players: int, observation: str) -> tuple[Array, Array]:
    """Arrays for observations and masks."""
    width = observation_size(players, observation)
    return np.empty((size, width), np.int8), np.empty((size, NUM_ACTIONS), np.int8)


def add_extras(
    views: Array, observations: Array, spans: Array, log: Array, observation: str
) -> None:
    """Write what an observation has beside the standard one."""
    if observation != "standard":
        kernels.add_features(views, observations)
    if observation == "history":
        kernels.add_tokens(views, observations, spans, log)


def encode(
    views: Array, spans: Array, log: Array, players: int, observation: str
) -> tuple[Array, Array]:
    """The observations and masks of view records, whose histories are `spans` of `log`."""
    observation = choice("observation", observation, OBSERVATIONS)
    observations, masks = empty_encoding(len(views), players, observation)
    kernels.observe(views, observations, masks, STANDARD_AT[observation])
    add_extras(views, observations, spans, log, observation)
    return observations, masks


def card_counts(*boards: Array) -> Array:
    """Arrays of bitboards as one array of counts, with a last axis for the cards."""
    as_bytes = np.stack(boards).astype("<i8")[..., None].view(np.uint8)
    return np.unpackbits(as_bytes, -1, CARDS, "little").sum(axis=0, dtype=np.int8)
