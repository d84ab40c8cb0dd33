"""A rollout in which the learner may hold several seats of one game."""

from typing import Any, NamedTuple

import numpy as np
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from torch import Tensor

from rummy_env import MAX_PLAYERS
from rummy_env.compiled import Array
from rummy_train.learn.vec_env import MaskedVecEnv


class _OpenMoves(NamedTuple):
    """The last moves of the seats that were waiting when a rollout ended."""

    games: Array
    seats: Array
    advantages: Array  # so far
    columns: list[Array]


class SeatBuffer(MaskableRolloutBuffer):
    """Each seat's moves form a trajectory of their own, paid also while other seats move.

    Every end of an episode is final: a match that is cut off pays nothing more.
    """

    def __init__(self, *sizes_and_spaces: Any, env: MaskedVecEnv, **settings: Any) -> None:
        self._env = env
        self._open: _OpenMoves | None = None
        super().__init__(*sizes_and_spaces, **settings)

    def reset(self) -> None:
        super(MaskableRolloutBuffer, self).reset()
        self.mask_dims = self._env.action_masks().shape[1]
        # Booleans, where SB3 would keep floats.
        self.action_masks = np.empty((self.buffer_size, self.n_envs, self.mask_dims), bool)
        self._seats = np.tile(self._env.seats(), (self.buffer_size + 1, 1))
        self._payouts = np.zeros((self.buffer_size, self.n_envs, MAX_PLAYERS), np.float32)

    def add(self, *transition: Any, **masks: Any) -> None:
        self._payouts[self.pos], self._seats[self.pos + 1] = self._env.payouts, self._env.seats()
        super().add(*transition, **masks)

    def compute_returns_and_advantage(self, last_values: Tensor, dones: Array) -> None:
        """Generalised advantage estimation, seat by seat."""
        games = np.arange(self.n_envs)
        ahead = np.zeros((self.n_envs, MAX_PLAYERS))  # each seat's return from here on
        known = np.zeros(ahead.shape, bool)  # a waiting seat has no value to bootstrap from
        ahead[games, self._seats[-1]] = self.gamma * last_values.cpu().numpy().ravel()
        known[games, self._seats[-1]] = True
        ended, is_open = dones.astype(bool), np.zeros(self.values.shape, bool)
        ahead[ended], known[ended] = 0, True
        for step in reversed(range(self.buffer_size)):
            mover, values = (games, self._seats[step]), self.values[step]
            ahead += self._payouts[step]
            self.advantages[step], is_open[step] = ahead[mover] - values, ~known[mover]
            surprise = self.advantages[step] * known[mover]
            ahead[mover], known[mover] = self.gamma * (values + self.gae_lambda * surprise), True
            ended = self.episode_starts[step].astype(bool)
            ahead[ended], known[ended] = 0, True
        self._exchange_open_moves(is_open.nonzero(), ahead, known)
        self.returns = self.advantages + self.values

    def _exchange_open_moves(self, places: tuple[Array, ...], ahead: Array, known: Array) -> None:
        """Hold back the moves whose outcome is open, and put the last rollout's in their places.

        Dropping them would flatter bad discards, which draw the longest replies.
        """
        columns = self.observations, self.action_masks, self.actions, self.log_probs, self.values
        held, (steps, games) = self._open, places
        self._open = _OpenMoves(
            games, self._seats[places], self.advantages[places], [one[places] for one in columns]
        )
        self.advantages[places] = 0
        if held:
            settled = np.flatnonzero(known[held.games, held.seats])[: len(games)]
            places = steps[: len(settled)], games[: len(settled)]
            self.advantages[places] = (held.advantages + ahead[held.games, held.seats])[settled]
            for column, kept in zip(columns, held.columns, strict=True):
                column[places] = kept[settled]
