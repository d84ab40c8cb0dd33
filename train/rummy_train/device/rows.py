"""Gathering and adding up rows, which took the card networks longer than all their arithmetic.

On a CPU these run as compiled loops. Anywhere else, and for export, they are torch's operations.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from rummy_env.compiled import Array, kernel


def read_entries(observations: Tensor, games: Tensor, cards: Tensor, entries: Tensor) -> Tensor:
    """`[row, k]` is entry number `entries[card, k]` of the observation of that row's game."""
    if not _can_run_compiled(observations) or observations.dtype != torch.int8:
        places = entries.index_select(0, cards).add_(observations.shape[1] * games[:, None].int())
        return observations.flatten().index_select(0, places.flatten()).view_as(places)
    found = np.empty((len(games), entries.shape[1]), np.float32)
    _read_entries(_array(observations), _array(games), _array(cards), _array(entries), found)
    return torch.from_numpy(found)


def take_rows(values: Tensor, rows: Tensor) -> Tensor:
    if _can_run_compiled(values) and values.dtype == torch.float32:
        return _TakeRows.apply(values, rows)  # type: ignore[no-untyped-call]
    return values.index_select(0, rows)


def sum_rows(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """For each of `count` groups, the sum of its rows."""
    if _can_run_compiled(values) and values.dtype == torch.float32:
        return _SumRows.apply(values, groups, count)  # type: ignore[no-untyped-call]
    return values.new_zeros(count, values.shape[1]).index_add_(0, groups, values)


def _can_run_compiled(tensor: Tensor) -> bool:
    is_traced = torch.compiler.is_compiling() or torch.jit.is_tracing()  # type: ignore[attr-defined,no-untyped-call]
    return not is_traced and tensor.is_cpu


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


class _TakeRows(torch.autograd.Function):
    """Torch's own is quick, but not its gradient."""

    @staticmethod
    def forward(context: Any, values: Tensor, rows: Tensor) -> Tensor:
        context.rows, context.count = rows, len(values)
        return values.index_select(0, rows)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return sum_rows(gradients[0], context.rows, context.count), None


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, groups: Tensor, count: int) -> Tensor:
        context.groups, sums = groups, np.zeros((count, values.shape[1]), np.float32)
        _add_rows(_array(values), _array(groups), sums)
        return torch.from_numpy(sums)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return take_rows(gradients[0], context.groups), None, None


@kernel
def _read_entries(
    observations: Array, games: Array, cards: Array, entries: Array, found: Array
) -> None:
    for row in range(len(games)):
        observation, places = observations[games[row]], entries[cards[row]]
        for column in range(len(places)):
            found[row, column] = observation[np.uint32(places[column])]  # unsigned is quicker


@kernel
def _add_rows(values: Array, groups: Array, sums: Array) -> None:
    for row in range(len(values)):
        total = sums[groups[row]]
        for column in range(len(total)):
            total[column] += values[row, column]
