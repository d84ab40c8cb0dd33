"""SB3's `VecNormalize`, as a part of the network that was trained under it."""

import pickle
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn

from rummy_env import InputError
from rummy_env.errors import printable

_GIVE_STATISTICS = "give the file that VecNormalize.save wrote, with --vec-normalize"


class Normalised(nn.Module):
    """It scales observations as the wrapper did, and turns values back into plain rewards."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, network: nn.Module, wrapper: Any) -> None:
        super().__init__()
        self.network = network
        self._clip = float(wrapper.clip_obs) if wrapper.norm_obs else None
        if wrapper.norm_obs:
            # In float64 as there: an entry that never varied is divided by almost nothing.
            deviation = np.sqrt(wrapper.obs_rms.var + wrapper.epsilon)
            self.register_buffer("mean", torch.tensor(wrapper.obs_rms.mean, dtype=torch.float64))
            self.register_buffer("deviation", torch.tensor(deviation, dtype=torch.float64))
        self._reward_scale = 1.0
        if wrapper.norm_reward:
            self._reward_scale = float(np.sqrt(wrapper.ret_rms.var + wrapper.epsilon))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        if self._clip is not None:
            scaled = (observations.double() - self.mean) / self.deviation
            observations = scaled.float().clamp(-self._clip, self._clip)
        scores, values = self.network(observations)
        return scores, values * self._reward_scale


def load_statistics(path: Path, model: Any) -> VecNormalize:
    """The saved wrapper, if it can be the one that `model` was trained under."""
    with path.open("rb") as file:
        try:
            wrapper = pickle.load(file)
        except Exception as error:  # unpickling can raise anything
            reason = printable(error)[:160]
            raise InputError(f"not a file that VecNormalize.save wrote ({reason})") from None
    if not isinstance(wrapper, VecNormalize):
        raise InputError("not a file that VecNormalize.save wrote")
    if wrapper.observation_space.shape != model.observation_space.shape:
        raise InputError("made for other observations than the model's: give the model's own")
    if model._last_obs is not None and wrapper.norm_obs != _saw_scaled_observations(model):
        raise InputError(
            f"it has norm_obs={wrapper.norm_obs}, and the model was not trained so: give the "
            "model's own, or none if it had none"
        )
    return wrapper


def check_needs_no_statistics(model: Any) -> None:
    """A zip says that a wrapper scaled its observations, but not how."""
    had_vec_normalize = model._last_original_obs is not None
    if had_vec_normalize and (model._last_obs is None or _saw_scaled_observations(model)):
        raise InputError(f"it was trained under VecNormalize: {_GIVE_STATISTICS}")
    if had_vec_normalize:
        warnings.warn(
            "VecNormalize may have scaled the model's rewards. Its moves are right, but for "
            f"values in plain rewards, {_GIVE_STATISTICS}",
            stacklevel=3,
        )
    elif model._last_obs is not None and _saw_scaled_observations(model):
        raise InputError(
            "a wrapper scaled its observations: export it with that scaling to ONNX, and label "
            "the result with rummy_agents.write_agent_file"
        )


def _saw_scaled_observations(model: Any) -> bool:
    """The environments give only whole numbers."""
    return bool((model._last_obs != np.round(model._last_obs)).any())
