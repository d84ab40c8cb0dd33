"""Shuffling rows that can only be had by replaying their games."""

import functools
import math
import sys
from collections.abc import Callable, Iterator

import numpy as np

from rummy_env.engine.state import Array

Rows = dict[str, Array]
# Replaying a whole game for one row would be slow, so each visit to a game takes every eighth row.
# The visits are shuffled, and then the rows within each chunk of them.
_STRIDE = 8
_CHUNK = 1 << 16  # rows


class Batches:
    """The same batches each time that it is gone through."""

    def __init__(
        self, take: Callable[[Array], Rows], first_rows: Array, size: int, seed: int
    ) -> None:
        """`first_rows` has that of each game, and then the end."""
        self._take, self._first_rows, self._size, self._seed = take, first_rows, size, seed
        if torch_data := sys.modules.get("torch.utils.data"):  # which we need not import
            torch_data.IterableDataset.register(Batches)

    def __len__(self) -> int:
        return math.ceil(self._first_rows[-1] / self._size)

    def __iter__(self) -> Iterator[Rows]:
        firsts = (self._first_rows[:-1, None] + np.arange(_STRIDE)).ravel()
        counts = -((firsts - self._first_rows[1:].repeat(_STRIDE)) // _STRIDE)
        visits = np.random.default_rng(self._seed).permutation(len(firsts))
        firsts, starts = firsts[visits], counts[visits].cumsum() - counts[visits]
        total, chunk = int(self._first_rows[-1]), math.ceil(_CHUNK / self._size) * self._size
        for first in range(0, total, chunk)[_this_workers_share()]:
            places = np.arange(first, min(first + chunk, total))
            np.random.default_rng([self._seed, first]).shuffle(places)
            visit = starts.searchsorted(places, "right") - 1
            rows = self._take(firsts[visit] + _STRIDE * (places - starts[visit]))
            for at in range(0, len(places), self._size):
                yield {name: column[at : at + self._size] for name, column in rows.items()}

    @functools.cached_property
    def _under_way(self) -> Iterator[Rows]:
        return iter(self)

    def __next__(self) -> Rows:
        return next(self._under_way)


def _this_workers_share() -> slice:
    torch_data = sys.modules.get("torch.utils.data")
    worker = torch_data and torch_data.get_worker_info()
    return slice(worker.id, None, worker.num_workers) if worker else slice(None)
