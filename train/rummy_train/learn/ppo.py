"""sb3-contrib's MaskablePPO, with a policy that skips its costly generalities."""

from typing import Any

import torch
from pytorch_optimizer import SOAP
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor

from rummy_train.config import TrainConfig
from rummy_train.learn.machine import has_bfloat16
from rummy_train.learn.seat_buffer import SeatBuffer
from rummy_train.learn.vec_env import MaskedVecEnv
from rummy_train.networks.architectures import Network, build_network


class LegalChoices:
    """A softmax over each game's legal actions alone, which are about one in forty."""

    def __init__(self, scores: Tensor, masks: Tensor) -> None:
        self._size, self._actions = scores.shape
        self._places = masks.flatten().nonzero()[:, 0]
        self._games = self._places // self._actions
        legal = scores.flatten().index_select(0, self._places).float()
        legal = legal - self._highest(legal.detach())[self._games]
        self._log_probabilities = legal - self._sum(legal.exp()).log().index_select(0, self._games)

    def _sum(self, values: Tensor) -> Tensor:
        return values.new_zeros(self._size).index_add(0, self._games, values)

    def _highest(self, values: Tensor) -> Tensor:
        blank = values.new_zeros(self._size)
        return blank.scatter_reduce(0, self._games, values, "amax", include_self=False)

    def choose(self, deterministic: bool) -> Tensor:
        """The likeliest actions, after adding Gumbel noise if a sample is wanted."""
        merit = self._log_probabilities
        if not deterministic:
            merit = merit - (-torch.rand_like(merit).log()).log()
        is_best = merit == self._highest(merit)[self._games]
        return self._highest(torch.where(is_best, self._places % self._actions, 0))

    def log_probability(self, actions: Tensor) -> Tensor:
        places = torch.arange(self._size, device=actions.device) * self._actions + actions
        return self._log_probabilities.index_select(0, torch.searchsorted(self._places, places))

    def entropy(self) -> Tensor:
        return -self._sum(self._log_probabilities.exp() * self._log_probabilities)


class NetworkPolicy(MaskableActorCriticPolicy):
    """A policy around one network that gives scores and a value."""

    def __init__(self, *spaces_and_schedule: Any, config: TrainConfig) -> None:
        self._config = config
        precision = config.precision
        self._halved = precision == "bfloat16" or (precision == "auto" and has_bfloat16())
        super().__init__(*spaces_and_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        config = self._config
        self.network: Network = build_network(config.network, config.model_card.encoding)
        if config.ppo.optimizer == "adam":
            self.optimizer = torch.optim.Adam(
                self.parameters(), lr_schedule(1), eps=1e-5, fused=True
            )
        else:
            self.optimizer = SOAP(
                self.parameters(),
                lr_schedule(1),
                betas=(0.9, 0.99),
                weight_decay=0.05,
                eps=1e-6,
                precondition_frequency=40,  # this and the next keep its steps cheap
                max_precondition_dim=128,
            )

    def _assess(self, observations: Any, masks: Any = None) -> tuple[LegalChoices, Tensor]:
        with torch.autocast("cpu", torch.bfloat16, self._halved and observations.is_cpu):
            scores, values = self.network(observations)
        masks = torch.ones_like(scores) if masks is None else torch.as_tensor(masks)
        return LegalChoices(scores, masks.to(scores.device)), values.float()

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        choices, values = self._assess(obs, action_masks)
        actions = choices.choose(deterministic)
        return actions, values, choices.log_probability(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        choices, values = self._assess(obs, action_masks)
        return values, choices.log_probability(actions), choices.entropy()

    def predict_values(self, obs: Any) -> Tensor:
        return self._assess(obs)[1]

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Any = None
    ) -> Tensor:
        return self(observation, deterministic, action_masks)[0]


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


def build_model(
    config: TrainConfig, env: MaskedVecEnv, schedule: Schedule, device: Any
) -> MaskablePPO:
    return MaskablePPO(
        NetworkPolicy,
        env,
        schedule,
        policy_kwargs={"config": config},
        rollout_buffer_class=SeatBuffer,
        rollout_buffer_kwargs={"env": env},
        device=device,
        **ppo_settings(config),
    )
