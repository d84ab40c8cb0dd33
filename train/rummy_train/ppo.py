"""sb3-contrib's MaskablePPO, with a policy and a buffer that skip its costly generalities."""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from rummy_train.config import TrainConfig
from rummy_train.networks import Network, build_network, masked


class NetworkPolicy(MaskableActorCriticPolicy):
    """A policy around one network that gives scores and a value."""

    def __init__(self, *spaces_and_schedule: Any, config: TrainConfig) -> None:
        self._config = config
        super().__init__(*spaces_and_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        config = self._config
        self.network: Network = build_network(
            config.network, config.rules.players, config.env.observation
        )
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _distribution(self, observations: Any, masks: Any) -> tuple[Tensor, Tensor, Tensor]:
        """Probabilities, their logarithms, and values."""
        scores, values = self.network(observations)
        if masks is not None:
            scores = masked(scores, torch.as_tensor(masks, device=scores.device).view_as(scores))
        # A second softmax is far quicker than exp() on numbers that underflow.
        return scores.softmax(1), scores.log_softmax(1), values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        probabilities, log_probabilities, values = self._distribution(obs, action_masks)
        if deterministic:
            actions = log_probabilities.argmax(1, keepdim=True)
        else:
            # A point in (0, total] can only fall on an action whose probability is above zero.
            cumulative = probabilities.cumsum(1)
            point = (1 - torch.rand_like(values)) * cumulative[:, -1:]
            actions = torch.searchsorted(cumulative, point)
        return actions[:, 0], values, log_probabilities.gather(1, actions)[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        probabilities, log_probabilities, values = self._distribution(obs, action_masks)
        entropy = -(probabilities * log_probabilities).sum(1)
        return values, log_probabilities.gather(1, actions[:, None])[:, 0], entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self.network(obs)[1]

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Any = None
    ) -> Tensor:
        return self(observation, deterministic, action_masks)[0]


class ByteMaskBuffer(MaskableRolloutBuffer):
    """Keeps masks as booleans, not as floats."""

    def reset(self) -> None:
        super(MaskableRolloutBuffer, self).reset()
        self.mask_dims = int(self.action_space.n)  # type: ignore[attr-defined]
        self.action_masks = np.empty((self.buffer_size, self.n_envs, self.mask_dims), bool)


def ppo_settings(config: TrainConfig) -> dict[str, Any]:
    """The config in MaskablePPO's words."""
    ppo = config.ppo
    return {
        "n_steps": ppo.rollout_steps,
        "batch_size": ppo.minibatch,
        "n_epochs": ppo.epochs,
        "gamma": ppo.gamma,
        "gae_lambda": ppo.gae_lambda,
        "clip_range": ppo.clip_range,
        "ent_coef": ppo.entropy,
        "seed": config.seed,
    }


def build_model(config: TrainConfig, env: VecEnv, schedule: Schedule, device: Any) -> MaskablePPO:
    return MaskablePPO(
        NetworkPolicy,
        env,
        schedule,
        policy_kwargs={"config": config},
        rollout_buffer_class=ByteMaskBuffer,
        device=device,
        **ppo_settings(config),
    )
