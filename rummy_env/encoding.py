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
    features = IN_FEATURES.size if observation == "meld_aware" else 0
    return features + IN_SHARED.size + players * IN_SEAT.size


def box_of(fields: list[Field]) -> spaces.Box:
    low = np.concatenate([np.broadcast_to(field.low, field.size) for field in fields])
    high = np.concatenate([np.broadcast_to(field.high, field.size) for field in fields])
    return spaces.Box(low.astype(np.int8), high.astype(np.int8), dtype=np.int8)


def encode_views(views: Array, size: int, meld_aware: bool) -> tuple[Array, Array]:
    """New arrays of the observations (of that size) and the masks of view records."""
    observations = np.empty((len(views), size), np.int8)
    masks = np.empty((len(views), NUM_ACTIONS), np.int8)
    kernels.observe_views(views, observations, masks)
    if meld_aware:
        kernels.add_features_of_views(views, observations)
    return observations, masks


def encode_movers(games: Array, size: int, meld_aware: bool) -> tuple[Array, Array]:
    """The same for the seats to move in game records, without copying their views out."""
    observations = np.empty((len(games), size), np.int8)
    masks = np.empty((len(games), NUM_ACTIONS), np.int8)
    kernels.observe_movers(games, observations, masks)
    if meld_aware:
        kernels.add_features_of_movers(games, observations)
    return observations, masks
