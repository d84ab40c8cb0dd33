"""Stable-Baselines3's policy around one network, without its costly generalities."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from rummy_env.sim import Encoding, sample_actions
from rummy_train.learn.choices import LegalChoices
from rummy_train.learn.model import Model


class NetworkPolicy(MaskableActorCriticPolicy):
    """Saved zips name this class and its module, so it must not move."""

    def __init__(
        self,
        *spaces_and_schedule: Any,
        network: nn.Module,
        encoding: Encoding,
        optimizer: str,
        precision: str,
        critic: nn.Module | None = None,
    ) -> None:
        self.model, self._encoding = Model(network, critic, optimizer, precision), encoding
        super().__init__(*spaces_and_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        model = self.model
        self.network, self.critic, self.optimizer = model.network, model.critic, model.optimizer

    def _outputs(self, observations: Any, masks: Any) -> tuple[Tensor, Tensor, Tensor]:
        """The scores, the masks and the values, from arrays or tensors."""
        if self.model.device != self.device:  # SB3 moves a policy after building it
            self.model.to(self.device)
        observations = torch.as_tensor(observations, device=self.device)[:, : self._encoding.size]
        scores, values, *_ = self.model.outputs(observations.to(torch.int8))
        masks = torch.ones_like(scores) if masks is None else torch.as_tensor(masks)
        masks = masks.reshape(len(scores), -1).to(self.device, torch.int8)
        return scores[:, : masks.shape[1]], masks, values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        scores, masks, values = self._outputs(obs, action_masks)
        keys, chosen = torch.randint(1 << 62, [len(obs)]).numpy(), np.empty(len(obs), np.int64)
        arrays = [one.contiguous().numpy(force=True) for one in (scores, masks)]
        sample_actions(arrays[0], arrays[1], float(not deterministic), keys, chosen)
        actions = torch.as_tensor(chosen, device=self.device)
        return actions, values, LegalChoices(scores, masks).log_probability(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        scores, masks, values = self._outputs(obs, action_masks)
        choices = LegalChoices(scores, masks)
        return values, choices.log_probability(actions), choices.entropy()

    def predict_values(self, obs: Any) -> Tensor:
        return self._outputs(obs, None)[2]

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Any = None
    ) -> Tensor:
        return self(observation, deterministic, action_masks)[0]
