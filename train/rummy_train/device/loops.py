"""Gathering and adding up rows on a CPU, where torch takes longer over that than the arithmetic.

These run as compiled loops, except for export.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from rummy_env.compiled import Array, kernel


def nonzero(table: Tensor) -> tuple[Tensor, ...]:
    """The rows and the columns of the entries that are not 0."""
    if is_traced():
        return table.nonzero().unbind(1)
    found = np.empty((2, table.numel()), np.int64)
    return torch.from_numpy(found[:, : _list_nonzero(_array(table), *found)]).unbind()


def nonzero_columns(table: Tensor) -> Tensor:
    """For each row, the columns of the entries that are not 0, and then -1."""
    found = np.full(table.shape, -1, np.int16)
    return torch.from_numpy(found[:, : _list_columns(_array(table), found)]).long()


def read_entries(observations: Tensor, games: Tensor, cards: Tensor, entries: Tensor) -> Tensor:
    """`[row, k]` is entry number `entries[card, k]` of the observation of that row's game."""
    if is_traced() or observations.dtype != torch.int8:
        places = entries.index_select(0, cards).add_(observations.shape[1] * games[:, None].int())
        return observations.flatten().index_select(0, places.flatten()).view_as(places)
    found = np.empty((len(games), entries.shape[1]), np.int8)
    _read_entries(_array(observations), _array(games), _array(cards), _array(entries), found)
    return torch.from_numpy(found)


def take_rows(values: Tensor, rows: Tensor) -> Tensor:
    return values.index_select(0, rows) if is_traced() else _TakeRows.apply(values, rows)  # type: ignore[no-untyped-call]


def sum_rows(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """For each of `count` groups, the sum of its rows."""
    if is_traced() or values.dtype not in (torch.float32, torch.bfloat16):
        return values.new_zeros(count, values.shape[1]).index_add_(0, groups, values)
    return _SumRows.apply(values, groups, count)  # type: ignore[no-untyped-call]


def is_traced() -> bool:
    return torch.compiler.is_compiling() or torch.jit.is_tracing()  # type: ignore[attr-defined,no-untyped-call]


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
        bits = values.view(torch.int16 if values.dtype == torch.bfloat16 else torch.int32)
        _add_rows(_array(bits), _array(groups), sums)
        return torch.from_numpy(sums).to(values.dtype)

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
def _add_rows(bits: Array, groups: Array, sums: Array) -> None:
    shift = 32 - 8 * bits.itemsize  # a bfloat16 is the upper half of a float32
    for row in range(len(bits)):
        total = sums[groups[row]]
        for column in range(len(total)):
            total[column] += np.int32(bits[row, column] << shift).view(np.float32)


@kernel
def _list_nonzero(table: Array, rows: Array, columns: Array) -> int:
    count = 0
    for row in range(len(table)):
        for column in range(table.shape[1]):
            rows[count], columns[count] = row, column
            count += table[row, column] != 0  # a branch here would be mispredicted
    return count


@kernel
def _list_columns(table: Array, columns: Array) -> int:
    most = 0
    for row in range(len(table)):
        count = 0
        for column in range(table.shape[1]):
            if table[row, column]:
                columns[row, count] = column
                count += 1
        most = max(most, count)
    return most
