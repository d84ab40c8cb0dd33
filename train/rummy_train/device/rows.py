"""Selecting rows. A CPU keeps only those that matter, which saves most of its work.

A GPU keeps them all and masks, since finding them would stall it, and cannot be in a CUDA graph.
"""

import torch
from torch import Tensor, nn

from rummy_env.compiled import CARDS
from rummy_train.device import loops


def keeps_all_rows(tensor: Tensor) -> bool:
    return not tensor.is_cpu


def rows_where(mask: Tensor) -> Tensor:
    """The numbers of at least those rows in which the mask holds."""
    if keeps_all_rows(mask):
        return torch.arange(len(mask), device=mask.device)
    return mask.nonzero()[:, 0]


def either(mask: Tensor, first: nn.Module, second: nn.Module, inputs: Tensor) -> tuple[Tensor, ...]:
    """The outputs of the first module for the rows in which the mask holds, else the second's."""
    if keeps_all_rows(mask):
        outputs = first(inputs), second(inputs)
    elif not loops.is_traced() and mask.all():
        return tuple(first(inputs))
    else:
        outputs = _on_rows(first, inputs, mask), _on_rows(second, inputs, ~mask)
    return tuple(torch.where(mask[:, None], *pair) for pair in zip(*outputs, strict=True))


def _on_rows(module: nn.Module, inputs: Tensor, mask: Tensor) -> list[Tensor]:
    """The other rows of its outputs mean nothing."""
    is_kept = mask | (torch.arange(mask.shape[0]) == 0)  # a batch may not be empty
    rows = is_kept.nonzero()[:, 0]
    torch._check(rows.shape[0] > 0)
    torch._check(rows.shape[0] < 1 << 31)  # or the exporter's own bounds overflow
    outputs = module(inputs.index_select(0, _padded(rows, 32)))
    places = is_kept.long().cumsum(0) - 1
    return [loops.take_rows(output, places) for output in outputs]


def legal_columns(masks: Tensor) -> tuple[Tensor, Tensor]:
    """For each row, at least its legal actions, and which of those given are legal."""
    if keeps_all_rows(masks):
        return torch.arange(masks.shape[1], device=masks.device).expand_as(masks), masks != 0
    columns = loops.nonzero_columns(masks)
    return columns.clamp(min=0), columns >= 0


def card_rows(place: Tensor, places: int) -> "SomeCards | AllCards":
    """Rows for the cards whose `place`, as `[games, 52]`, is from 1 to `places`."""
    return (AllCards if keeps_all_rows(place) else SomeCards)(place, places)


class SomeCards:
    """A row for each card that has a place, as `[rows, width]`."""

    def __init__(self, place: Tensor, places: int) -> None:
        self._size, self._places = place.shape[0], places
        games, numbers = loops.nonzero(place)
        self._found = games * CARDS + numbers
        groups = places * games + place.flatten().index_select(0, self._found)
        # Group 0 takes the padding.
        self._games, self.numbers, self._groups = map(_padded, (games, numbers, groups))

    def read(self, observations: Tensor, entries: Tensor) -> Tensor:
        """For each row, the `entries[card]` of its game's observation."""
        return loops.read_entries(observations, self._games, self.numbers, entries)

    def layer(self, rows: Tensor, weights: Tensor, per_game: Tensor) -> Tensor:
        """`rows @ weights`, plus what each row's game has in `per_game`."""
        return loops.take_rows(per_game, self._games).addmm_(rows, weights.to(rows.dtype))

    def pool(self, rows: Tensor) -> Tensor:
        """The sum of each place's rows, as `[games, places * width]`."""
        sums = loops.sum_rows(rows, self._groups, 1 + self._places * self._size)
        return sums[1:].reshape(self._size, -1)

    def by_card(self, rows: Tensor) -> Tensor:
        """As `[games, 52, width]`, with zeros for the cards that have no place."""
        spread = loops.sum_rows(rows[: self._found.shape[0]], self._found, self._size * CARDS)
        return spread.reshape(self._size, CARDS, -1)


class AllCards:
    """The same results from a row for every card, as `[games, 52, width]`."""

    def __init__(self, place: Tensor, places: int) -> None:
        self._is_in = [(place == number)[:, :, None] for number in range(1, places + 1)]
        self._has_place = place[:, :, None] > 0
        self.numbers = torch.arange(CARDS, device=place.device)

    def read(self, observations: Tensor, entries: Tensor) -> Tensor:
        return observations[:, entries.long()]

    def layer(self, rows: Tensor, weights: Tensor, per_game: Tensor) -> Tensor:
        return rows @ weights + per_game[:, None]

    def pool(self, rows: Tensor) -> Tensor:
        return torch.cat([(rows * is_in).sum(1) for is_in in self._is_in], 1)

    def by_card(self, rows: Tensor) -> Tensor:
        return rows * self._has_place


def _padded(indices: Tensor, step: int = 512) -> Tensor:
    """In bfloat16 the CPU compiles a routine for each new shape, so let few lengths occur."""
    if not torch.is_autocast_enabled("cpu"):
        return indices
    return nn.functional.pad(indices, (0, -len(indices) % step))
