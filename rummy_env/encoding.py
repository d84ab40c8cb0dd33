"""The observations as users see them: their layout, their spaces, and filling arrays with them."""

import numpy as np
from gymnasium import spaces

from rummy_env.engine import kernels
from rummy_env.engine.actions import NUM_ACTIONS
from rummy_env.engine.layout import (
    FEATURES,
    IN_FEATURES,
    IN_SEAT,
    IN_SHARED,
    OBSERVATIONS,
    SEAT,
    SHARED,
    Field,
)
from rummy_env.engine.state import MAX_PLAYERS, Array
from rummy_env.schema import choice, whole


def observation_fields(players: int, observation: str) -> list[Field]:
    players = whole("players", players, 2, MAX_PLAYERS)
    features = FEATURES if choice("observation", observation, OBSERVATIONS) != "standard" else ()
    seats = [f._replace(name=f"{f.name}_{place}") for place in range(players) for f in SEAT]
    return [*features, *SHARED, *seats]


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


def observation_size(players: int, observation: str) -> int:
    standard = choice("observation", observation, OBSERVATIONS) == "standard"
    return (0 if standard else IN_FEATURES.size) + IN_SHARED.size + players * IN_SEAT.size


def box_of(fields: list[Field]) -> spaces.Box:
    low = np.concatenate([np.broadcast_to(field.low, field.size) for field in fields])
    high = np.concatenate([np.broadcast_to(field.high, field.size) for field in fields])
    return spaces.Box(low.astype(np.int8), high.astype(np.int8), dtype=np.int8)


def encode(views: Array, size: int) -> tuple[Array, Array]:
    """New arrays of the observations (of that size) and the masks of view records."""
    observations = np.empty((len(views), size), np.int8)
    masks = np.empty((len(views), NUM_ACTIONS), np.int8)
    kernels.observe_views(views, observations, masks)
    return observations, masks
