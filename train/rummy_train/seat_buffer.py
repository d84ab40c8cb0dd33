"""A rollout in which the learner may hold several seats of one game."""

from typing import Any

import numpy as np
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from torch import Tensor

from rummy_env import NUM_ACTIONS
from rummy_env.engine.state import MAX_PLAYERS, Array
from rummy_train.vec_env import MaskedVecEnv


class SeatBuffer(MaskableRolloutBuffer):
    """Each seat's moves form a trajectory of their own, paid also while other seats move."""

    def __init__(self, *sizes_and_spaces: Any, env: MaskedVecEnv, **settings: Any) -> None:
        self._env = env
        super().__init__(*sizes_and_spaces, **settings)

    def reset(self) -> None:
        super(MaskableRolloutBuffer, self).reset()
        self.mask_dims = NUM_ACTIONS
        # Booleans, where SB3 would keep floats.
        self.action_masks = np.empty((self.buffer_size, self.n_envs, NUM_ACTIONS), bool)
        self._seats = [self._env.seats()]
        self._payouts = np.zeros((self.buffer_size, self.n_envs, MAX_PLAYERS), np.float32)

    def add(self, *transition: Any, **masks: Any) -> None:
        step = self.pos
        super().add(*transition, **masks)
        self._payouts[step] = self._env.payouts
        # SB3 has added to the mover's reward the value of a game that was cut off.
        self._payouts[step, np.arange(self.n_envs), self._seats[step]] = self.rewards[step]
        self._seats.append(self._env.seats())

    def compute_returns_and_advantage(self, last_values: Tensor, dones: Array) -> None:
        """Generalised advantage estimation, seat by seat.

        Only the seat to move has a value at the rollout's end. The last move of a seat that is
        waiting has no known outcome, so it gets no advantage.
        """
        games = np.arange(self.n_envs)
        ahead = np.full((self.n_envs, MAX_PLAYERS), np.nan)  # each seat's return from here on
        ahead[games, self._seats[-1]] = self.gamma * last_values.cpu().numpy().ravel()
        for step in reversed(range(self.buffer_size)):
            ahead[dones.astype(bool)] = 0
            ahead += self._payouts[step]
            mover, values = (games, self._seats[step]), self.values[step]
            self.advantages[step] = np.nan_to_num(ahead[mover] - values)
            ahead[mover] = self.gamma * (values + self.gae_lambda * self.advantages[step])
            dones = self.episode_starts[step]
        self.returns = self.advantages + self.values
