"""The seeds of many games, from the one seed or the list that a user gives."""

from typing import Any

import numpy as np

from rummy_env.engine import kernels
from rummy_env.engine.chance import NEXT_GAME
from rummy_env.engine.state import Array
from rummy_env.errors import InputError
from rummy_env.inputs.validate import checked_seed


def first_seeds(seed: Any, size: int) -> Array:
    """In Gymnasium's way: game `i` gets `seed + i`, unless `seed` is a list with one for each."""
    if isinstance(seed, list | tuple):
        if len(seed) != size:
            raise InputError(f"give one seed, or a list of {size}, not a list of {len(seed)}")
        return np.array([checked_seed(one) for one in seed], np.uint64)
    return np.uint64(checked_seed(seed)) + np.arange(size, dtype=np.uint64)


def batch_seeds(seed: Any, size: int) -> Array:
    """Unrelated seeds, so that two batches share no game. A list gives each game its own."""
    if isinstance(seed, list | tuple):
        return first_seeds(seed, size)
    return sample_seeds(seed, 1, size)[0]


def sample_seeds(seed: Any, views: int, samples: int) -> Array:
    """Unrelated seeds for re-dealing views, as `[views, samples]`: from one, or one a view."""
    if isinstance(seed, list | tuple):
        seeds = first_seeds(seed, views)
    else:
        seeds = np.full(views, checked_seed(seed), np.uint64)
        kernels.split_seeds(seeds, np.arange(views))
    seeds = seeds.repeat(samples)
    kernels.split_seeds(seeds, np.tile(np.arange(samples), views))
    return seeds.reshape(views, samples)


def next_seeds(seeds: Any) -> Array:
    """The seeds of the games that follow these."""
    following = np.array(seeds, np.uint64)
    kernels.split_seeds(following, np.full(len(following), NEXT_GAME, np.int64))
    return following
