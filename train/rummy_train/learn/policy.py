"""Stable-Baselines3's policy around one network, without its costly generalities."""

from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from rummy_env.sim import Encoding
from rummy_train.learn.choices import LegalChoices
from rummy_train.learn.soap import Soap

_BATCH_STEP = 32  # in bfloat16 the CPU compiles and keeps a routine for each new shape


def has_bfloat16() -> bool:
    """Whether the processor multiplies bfloat16 itself. Emulated, it is many times slower."""
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16"))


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
        self._parts = network, critic, optimizer  # modules cannot be attributes before `_build`
        self._encoding = encoding
        self._halved = precision == "bfloat16" or (precision == "auto" and has_bfloat16())
        super().__init__(*spaces_and_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        self.network, self.critic, optimizer = self._parts
        if optimizer == "adam":
            self.optimizer = torch.optim.Adam(
                self.parameters(), lr_schedule(1), eps=1e-5, fused=True
            )
        else:
            self.optimizer = Soap(self.parameters(), lr_schedule(1))

    def assess(self, observations: Any, masks: Any = None) -> tuple[LegalChoices, Tensor]:
        """The choices and the values, from arrays or tensors."""
        observations = torch.as_tensor(observations, device=self.device)
        size, halved = len(observations), self._halved and observations.is_cpu
        if halved and (spare := -size % _BATCH_STEP):
            observations = torch.cat([observations, observations[:1].expand(spare, -1)])
        with torch.autocast("cpu", torch.bfloat16, halved):
            scores, values = self.network(observations[:, : self._encoding.size].to(torch.int8))
        scores, values = scores[:size], values[:size]
        masks = torch.ones_like(scores) if masks is None else torch.as_tensor(masks)
        masks = masks.reshape(len(scores), -1)
        return LegalChoices(scores[:, : masks.shape[1]], masks), values.float()

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        choices, values = self.assess(obs, action_masks)
        actions = choices.choose(deterministic)
        return actions, values, choices.log_probability(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        choices, values = self.assess(obs, action_masks)
        return values, choices.log_probability(actions), choices.entropy()

    def predict_values(self, obs: Any) -> Tensor:
        return self.assess(obs)[1]

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Any = None
    ) -> Tensor:
        return self(observation, deterministic, action_masks)[0]
