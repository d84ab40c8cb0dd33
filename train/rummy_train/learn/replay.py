"""The latest of many samples, to be learnt from several times."""

import pickle
import zlib
from collections import deque

import numpy as np
import torch

from rummy_env.compiled import Array


class Replay:
    """Samples are kept and drawn in the groups in which they came, each of which is compressed."""

    def __init__(self, most: int) -> None:
        self._most, self._count = most, 0
        self._groups: deque[tuple[int, bytes]] = deque()

    def __len__(self) -> int:
        return self._count

    def add(self, *columns: Array) -> None:
        self._groups.append((len(columns[0]), zlib.compress(pickle.dumps(columns), level=1)))
        self._count += len(columns[0])
        while self._count - self._groups[0][0] >= self._most:
            self._count -= self._groups.popleft()[0]

    def draw(self, size: int) -> list[Array]:
        drawn, missing = [], size
        while missing > 0:
            count, packed = self._groups[int(torch.randint(len(self._groups), ()))]
            drawn.append(pickle.loads(zlib.decompress(packed)))
            missing -= count
        return [np.concatenate(parts)[:size] for parts in zip(*drawn, strict=True)]
