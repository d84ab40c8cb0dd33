"""RLlib on the AEC environment: an adapter, a masked module, and export."""

from typing import Any

import torch
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.multi_agent_env import MultiAgentEnv

import rummy_env
from rummy_env import RulesLike
from rummy_env.inputs import PathLike
from rummy_train.config import TrainConfig
from rummy_train.networks.cards import CardNetwork
from rummy_train.networks.export import export_to

__all__ = ["MaskedCardModule", "RummyMultiAgentEnv", "export_module"]


class RummyMultiAgentEnv(MultiAgentEnv):  # type: ignore[misc]
    """`rummy_env.env(**config)`, in which only the seat to move observes and acts.

    The observation is `meld_aware` by default.
    """

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        super().__init__()
        self._env = rummy_env.env(**{"observation": "meld_aware", **(config or {})})
        self.agents = self.possible_agents = self._env.possible_agents
        self.observation_spaces = self._env.observation_spaces
        self.action_spaces = self._env.action_spaces

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        self._env.reset(seed, options)
        self._unpaid = dict.fromkeys(self.possible_agents, 0.0)
        self._joined = {self._env.agent_selection}
        return {agent: self._env.observe(agent) for agent in self._joined}, {}

    def step(self, actions: dict[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
        """Play the one action of the agent that is to move."""
        env = self._env
        env.step(actions[env.agent_selection])
        for agent, reward in env.rewards.items():
            self._unpaid[agent] += reward
        terminated, truncated = any(env.terminations.values()), any(env.truncations.values())
        # RLlib takes rewards only for seats that it has met, so each is paid as it observes.
        observers = sorted(self._joined) if terminated or truncated else [env.agent_selection]
        rewards = {agent: self._unpaid[agent] for agent in observers if agent in self._joined}
        self._unpaid |= dict.fromkeys(rewards, 0.0)
        self._joined.update(observers)
        everyone = [*observers, "__all__"]
        return (
            {agent: env.observe(agent) for agent in observers},
            rewards,
            dict.fromkeys(everyone, terminated),
            dict.fromkeys(everyone, truncated),
            {},
        )


class MaskedCardModule(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    """The network `cards` of `rummy train`, giving illegal actions no probability."""

    def setup(self) -> None:
        self.network = CardNetwork()

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, torch.Tensor]:
        seen = batch[Columns.OBS]
        scores, values = self.network(seen["observation"])
        # A finite score, so that the entropy of an illegal action is 0 and not NaN.
        scores = torch.where(seen["action_mask"].bool(), scores, -1e8)
        return {Columns.ACTION_DIST_INPUTS: scores, Columns.EMBEDDINGS: values}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        values = self._forward(batch)[Columns.EMBEDDINGS] if embeddings is None else embeddings
        return values[:, 0]


def export_module(module: MaskedCardModule, out: PathLike, rules: RulesLike = "classic") -> None:
    """Write the module as an agent file, with the rules that it was trained under."""
    config = TrainConfig().changed(rules=rules, network={"kind": "cards"})
    export_to(out, module.network, config.model_card)
