"""A stepper's games on a CUDA GPU. It needs the `cuda` extra."""

import warnings
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rummy_env.engine import cuda
from rummy_env.engine.history import room_for_a_deal
from rummy_env.engine.state import GAME, VIEW, Array
from rummy_env.engine.step import ILLEGAL, Table, illegal_move
from rummy_env.errors import IllegalMove
from rummy_env.game.game_array import SPAN
from rummy_env.game.rules import Rules
from rummy_env.sim.step import FixedStep
from rummy_env.sim.stepper import Stepper


class GpuStepper(FixedStep):
    """It takes a `Stepper`'s games over. Whatever has no fixed shape crosses back `on_host`."""

    def __init__(self, host: Stepper, device: torch.device, more_rules: Sequence[Rules]) -> None:
        self._host, self.device, self._more_rules = host, device, more_rules
        self.encoding, self.dtype = host.encoding, host.dtype
        room = max(room_for_a_deal(r.max_turns, r.players) for r in (host.task.rules, *more_rules))
        self.terms = host.terms._replace(fixed_room=room)
        self.rows, self.waits = self.own(host.rows), self.own(host.waits)
        self._tensors: list[Any] = [
            self.own(array).clone() for array in self._host_arrays(moves_log=True)
        ]
        *table, self.next_seating, self.finished_records = self._tensors
        self.table = Table(*table)
        self._ended = self.own(np.zeros(len(host.rows), bool))  # in the last step
        games, self._alarms = table[0], table[-1]
        self._seen_and_spans = games[:, : VIEW.itemsize], games.view(torch.int64)[:, SPAN]
        weakref.finalize(self, _warn_of_an_illegal_move, self._alarms)

    def _host_arrays(self, moves_log: bool) -> list[Array]:
        host = self._host
        if moves_log:
            host.games.make_room(False, self.terms.fixed_room)
        arrays = *host.table, host.next_seating, host.finished_records
        return [one[:, None].view(np.uint8) if one.dtype == GAME else one for one in arrays]

    def _launch(self, kernel: Any, *arguments: Any) -> None:
        cuda.launch(kernel, self.device, len(self.rows), *arguments)

    def _planes(self, wanted: Tensor) -> Tensor:
        """A column for each game, so that neighbouring threads write neighbouring bytes."""
        return self.empty(wanted.shape[::-1], np.int8).T

    def _check(self, rows: Tensor, actions: Tensor) -> None:
        """That would stall the GPU. The game stays as it is, and `check_alarms` tells of it."""

    def _heed_alarms(self) -> bool:
        return False  # no game is ever cramped

    def empty(self, shape: Any, dtype: Any) -> Tensor:
        return torch.empty(shape, dtype=getattr(torch, np.dtype(dtype).name), device=self.device)

    def own(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def seen_field(self, games: Tensor, name: str) -> Tensor:
        return games.view(torch.int8)[:, VIEW.fields[name][1]]  # type: ignore[index]

    def play_and_observe(self, actions: Tensor, step: Any, threads: int = 1) -> None:
        super().play_and_observe(actions, step)
        torch.logical_or(step.terminated, step.truncated, out=self._ended)

    def check_alarms(self) -> None:
        if reason := _illegal_move_in(self._alarms):
            raise IllegalMove(reason)

    @contextmanager
    def on_host(self, changes: bool = False) -> Iterator[Stepper]:
        """A stepper with copies of the games. With `changes`, they are copied back afterwards."""
        self.check_alarms()
        host, seeds = self._host, self._host.games.records["seed"].copy()
        # Views point into the last log, so it must not be overwritten.
        host.games.log = host.finished.log = np.empty(len(self.table.log), np.int32)
        for array, tensor in zip(self._host_arrays(moves_log=False), self._tensors, strict=True):
            torch.from_numpy(array).copy_(tensor)
        host.renew_match_ids(np.flatnonzero(host.games.records["seed"] != seeds))
        host.finished_rows = self._ended.numpy(force=True).nonzero()[0]
        try:
            yield host
        finally:
            if changes:
                self._ended.zero_()
                for array, tensor in zip(self._host_arrays(True), self._tensors, strict=True):
                    tensor.copy_(torch.from_numpy(array))

    def __reduce__(self) -> tuple[Any, ...]:
        with self.on_host() as host:
            return GpuStepper, (host, self.device, self._more_rules)


def _illegal_move_in(alarms: Tensor) -> str:
    if not (alarm := int(alarms[ILLEGAL])):
        return ""
    alarms[ILLEGAL] = 0
    row, action = illegal_move(alarm)
    return (
        f"game {row}: action {action} was not legal, in one of the last steps. That game stood "
        "still, but the others moved. For the reason, play on the CPU"
    )


def _warn_of_an_illegal_move(alarms: Tensor) -> None:
    if not alarms.is_meta and (reason := _illegal_move_in(alarms)):
        warnings.warn(reason, stacklevel=1)
