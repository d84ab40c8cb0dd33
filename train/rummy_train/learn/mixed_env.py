"""One learner at tables with different rules."""

from collections.abc import Sequence

import numpy as np

from rummy_env.compiled import Array
from rummy_env.game.observations import Encoding
from rummy_train.learn.vec_env import MaskedVecEnv, RummyVecEnv, Transition


class MixedEnv(MaskedVecEnv):
    """Several environments side by side, showing the part of the observation that all share."""

    def __init__(self, parts: Sequence[RummyVecEnv], encoding: Encoding) -> None:
        self._parts = parts
        self._splits = np.cumsum([part.num_envs for part in parts])[:-1]
        self._width = encoding.size
        super().__init__(sum(part.num_envs for part in parts), encoding)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        starts = [None if seed is None else seed + int(first) for first in (0, *self._splits)]
        return [one for part, at in zip(self._parts, starts, strict=True) for one in part.seed(at)]

    def reset(self) -> Array:
        return self._joined([part.reset() for part in self._parts])

    def seats(self) -> Array:
        return np.concatenate([part.seats() for part in self._parts])

    def _step(self, actions: Array) -> Transition:
        shares = zip(self._parts, np.split(actions, self._splits), strict=True)
        observations, rewards, dones, infos = zip(*(p._step(a) for p, a in shares), strict=True)
        self.payouts = np.concatenate([part.payouts for part in self._parts])
        flat = [info for part in infos for info in part]
        for info in filter(None, flat):
            info["terminal_observation"] = info["terminal_observation"][: self._width]
        return self._joined(observations), np.concatenate(rewards), np.concatenate(dones), flat

    def _joined(self, observations: Sequence[Array]) -> Array:
        self._masks = np.zeros_like(self._masks)
        for part, masks in zip(self._parts, np.split(self._masks, self._splits), strict=True):
            masks[:, : part.action_masks().shape[1]] = part.action_masks()
        return np.concatenate([part[:, : self._width] for part in observations])
