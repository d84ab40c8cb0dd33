"""Random numbers as pure functions of a key (SplitMix64): a game holds a seed and no generator."""

from typing import Any

import numpy as np

from rummy_env.engine.jit import helper, inline
from rummy_env.engine.state import Array

Key = Any  # an unsigned 64-bit integer

# Independent streams under one seed.
DEALS, REFILLS, NEXT_GAME, AGENT_KEYS, UNNAMED_CARDS = range(5)


@inline
def split(key: Key, number: int) -> Key:
    """The `number`th key of the stream that `key` starts."""
    mixed = np.uint64(key) + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inline
def pick(key: Key, choices: int) -> Any:
    """A number from 0 to `choices - 1`."""
    return (np.int64(key >> np.uint64(32)) * choices) >> 32


@helper
def shuffle(cards: Array, size: int, key: Key) -> None:
    """Shuffle the first `size` of `cards` in place."""
    for last in range(size - 1, 0, -1):
        other = pick(split(key, last), last + 1)
        cards[last], cards[other] = cards[other], cards[last]
