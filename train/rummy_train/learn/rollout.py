"""The learner's moves between two updates, and the credit that each of them gets."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from rummy_train.config import PpoSettings

Moves = dict[str, Tensor]  # named columns, with a row for each move
_DEFAULTS = PpoSettings()


class Advantages(NamedTuple):
    """What `seat_advantages` gives. Both are `[steps, games]`.

    Only a `settled` move can be learnt from. That leaves out steps in which the learner did not
    move, and each seat's last move in an episode that has not ended yet. The advantage of such a
    last move is only the reward so far less the value.
    """

    advantages: Any
    settled: Any


def seat_advantages(
    seats: Any,
    values: Any,
    rewards: Any,
    dones: Any,
    gamma: float = _DEFAULTS.gamma,
    gae_lambda: float = _DEFAULTS.gae_lambda,
) -> Advantages:
    """Generalised advantage estimation, with each seat's moves as a trajectory of their own.

    It takes arrays or tensors, and gives the same kind.

    Args:
        seats: `[steps, games]`: the seat that moved, or -1 where the learner did not move.
        values: `[steps, games]`: the mover's value estimate.
        rewards: `[steps, games, players]`, since a seat is also paid while others move.
        dones: `[steps, games]`: whether the step ended an episode.
        gamma: The discount for each of a seat's own moves.
        gae_lambda: From 0, which trusts the next value, to 1, which trusts only the rewards.
    """
    if not isinstance(seats, Tensor):
        seats, values, rewards, dones = map(torch.tensor, (seats, values, rewards, dones))
        found = seat_advantages(seats, values, rewards, dones, gamma, gae_lambda)
        return Advantages(found.advantages.numpy(), found.settled.numpy())
    is_mover = seats[:, :, None] == torch.arange(rewards.shape[2], device=seats.device)
    advantages = torch.zeros_like(seats, dtype=torch.float32)
    settled = torch.zeros_like(seats, dtype=torch.bool)
    ahead = torch.zeros_like(rewards[0])  # each seat's return from here on
    known = torch.zeros_like(is_mover[0])
    for step in reversed(range(len(seats))):
        ended, moved, value = dones[step, :, None] != 0, is_mover[step], values[step, :, None]
        ahead, known = torch.where(ended, 0, ahead) + rewards[step], known | ended
        surprise = ahead - value
        advantages[step], settled[step] = (surprise * moved).sum(1), (known & moved).any(1)
        ahead = torch.where(moved, gamma * (value + gae_lambda * surprise * known), ahead)
        known = known | moved
    return Advantages(advantages, settled)


class Rollout:
    """Moves in tensors that stay where they are. Each has `games`, `seats`, `moved` and `values`.

    A move whose outcome is still open at an update waits for the next one, in the first rows: one
    for each seat of each game. Dropping it would flatter bad discards, which draw the longest
    replies. An advantage of zero would not do either, since normalising makes that a gradient.
    """

    def __init__(
        self, games: int, players: int, decisions: int, minibatches: int, device: torch.device
    ) -> None:
        self._games, self._players, self._device = games, players, device
        self._waiting = players * games
        self._end = self._next = self._waiting + decisions
        self._size = self._end + -self._end % minibatches  # so that a GPU's are all one size
        self.moves: Moves = {}
        self.settled = torch.zeros(self._size, dtype=torch.bool, device=device)
        self._is_open = torch.zeros_like(self.settled)
        self._places = torch.arange(self._size, device=device)  # in a table of steps by games
        self._rewards: list[Tensor] = []
        self._dones: list[Tensor] = []

    @property
    def room(self) -> int:
        return self._end - self._next

    def forget(self, games: Tensor) -> None:
        """Drop the open moves of games that have been abandoned."""
        if self.moves and len(games):
            self._is_open &= ~torch.isin(self.moves["games"], games.to(self._device))

    def begin(self) -> None:
        """Bring the open moves to the front, as if each seat had moved in a step of its own."""
        moves, waiting, device = self.moves, self._waiting, self._device
        paid = torch.zeros(self._players, self._games, device=device)
        if moves:
            slots = torch.where(
                self._is_open, moves["seats"] * self._games + moves["games"], waiting
            )
            rows = torch.full([waiting + 1], -1, device=device)
            rows = rows.scatter(0, slots, torch.arange(self._size, device=device))[:waiting]
            for column in moves.values():
                column[:waiting] = column.index_select(0, rows.clamp(min=0))
            moves["moved"][:waiting] = rows >= 0
            paid = (moves["returns"][:waiting] * (rows >= 0)).view_as(paid)
        self._is_open.zero_()
        self._next, self._rewards = waiting, list(torch.diag_embed(paid.T).unbind(1))
        self._dones = list(torch.zeros_like(paid, dtype=torch.bool))

    def add(self, moves: Moves, rewards: Tensor, dones: Tensor) -> None:
        """One step: the moves in some games, what each seat of every game was paid, and endings."""
        if count := len(moves["games"]):
            if not self.moves:
                self._allocate(moves | {"advantages": moves["values"], "returns": moves["values"]})
            rows = slice(self._next, self._next + count)
            for name, column in moves.items():
                self.moves[name][rows] = column
            self._places[rows] = len(self._dones) * self._games + moves["games"]
            self._next += count
        self._rewards.append(rewards.to(self._device))
        self._dones.append(dones.to(self._device))

    def _allocate(self, moves: Moves) -> None:
        """A GPU also runs the network on rows that count for nothing, so each gets a real move."""
        for name, column in moves.items():
            self.moves[name] = column[:1].expand(self._size, *column.shape[1:]).clone()
        self.moves["moved"].zero_()

    def estimate_advantages(self, gamma: float, gae_lambda: float) -> None:
        """Work out each move's `advantages` and `returns`, and which are `settled`."""
        moves, rewards, dones = self.moves, torch.stack(self._rewards), torch.stack(self._dones)
        places = torch.where(moves["moved"], self._places, dones.numel())

        def by_step(column: Tensor, elsewhere: int) -> Tensor:
            table = column.new_full([dones.numel() + 1], elsewhere).scatter(0, places, column)
            return table[:-1].view_as(dones)

        seats, values = by_step(moves["seats"], -1), by_step(moves["values"], 0)
        found = seat_advantages(seats, values, rewards, dones, gamma, gae_lambda)
        places = places.clamp(max=dones.numel() - 1)
        moves["advantages"].copy_(found.advantages.flatten()[places])
        moves["returns"].copy_(moves["advantages"] + moves["values"])
        self.settled.copy_(found.settled.flatten()[places] & moves["moved"])
        self._is_open.copy_(moves["moved"] & ~self.settled)
