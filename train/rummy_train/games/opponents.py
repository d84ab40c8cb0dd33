"""The three ways in which an opponent moves: inside the step, as a module, or on the host."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import rummy_agents
from rummy_agents.networks import NetworkAgent, Neural
from rummy_env import InputError, Rules, Views
from rummy_env.agent import Adapter, Agent, CompiledMove
from rummy_env.compiled import Array
from rummy_env.errors import describe_failure
from rummy_env.sim import Encoding, sample_actions
from rummy_train.device import precision
from rummy_train.device.graphs import Compiled, is_cuda
from rummy_train.networks.export import module_of
from rummy_train.own_code import is_torch_module


class ModuleAgent(Agent):
    """A torch module that plays by its scores, as its agent file would."""

    def __init__(
        self, module: nn.Module, encoding: Encoding, temperature: float = 0.0, salt: int = 0
    ) -> None:
        self.module, self.encoding = module, encoding
        self.temperature, self.salt = temperature, salt
        self.name, self._generator = type(module).__name__, np.random.default_rng(abs(salt))
        self.to(next(module.parameters(), torch.zeros(0)).device)

    def to(self, device: torch.device) -> None:
        """On a CPU it stays in float32, so that its moves are those of its file."""
        self.module.to(device)
        self._device, self._run = device, Compiled(precision.run, device)
        self._in_bfloat16 = is_cuda(device) and precision.has_bfloat16(device)

    @torch.no_grad()
    def scores(self, observations: Tensor) -> Tensor:
        outputs = self._run(self.module.eval(), self._in_bfloat16, observations.to(self._device))
        return outputs if isinstance(outputs, Tensor) else outputs[0]

    def act(self, views: Views) -> Array:
        observations, masks = encoded(views, self.encoding)
        with torch.compiler.set_stance("force_eager"):  # the number of views keeps changing
            scores = self.scores(torch.from_numpy(observations)).float().numpy(force=True)
        keys = self._generator.integers(1 << 62, size=len(views))
        actions = np.empty(len(views), int)
        sample_actions(scores, masks, self.temperature, keys, actions)
        return actions

    def check_rules(self, rules: Rules) -> None:
        size, actions = self.encoding.size, self.encoding.actions
        needs = f"{self.name} must turn [batch, {size}] observations into [batch, {actions}] scores"
        observations = torch.ones(2, size, dtype=torch.int8)
        try:
            with torch.compiler.set_stance("force_eager"):
                shape = list(self.scores(observations).shape)
        except Exception as error:
            raise InputError(f"{needs}, but it raised {describe_failure(error)}") from None
        if shape != [2, actions]:
            raise InputError(f"{needs}, but for a batch of 2 it gave {shape}")


def encoded(views: Views, encoding: Encoding) -> tuple[Array, Array]:
    return encoding.fit(*views.encode(encoding.observation, encoding.extended))


def load_agent(given: Any, seed: int, encoding: Encoding) -> Adapter:
    """As `rummy_agents.load`, but a torch module is an agent too, which reads this encoding."""
    if is_torch_module(given):
        given = ModuleAgent(given, encoding)
    return Adapter.of(rummy_agents.load(given, seed))


Way = CompiledMove | ModuleAgent | Adapter


def ways_of(agent: Adapter, all_rules: list[Rules]) -> list[Way]:
    """The quickest way for the agent to move under each of the rules."""
    modules: dict[Neural, Way] = {}

    def way_under(rules: Rules) -> Way:
        bot = agent.bot
        if isinstance(bot, ModuleAgent):
            return bot
        network = bot.sole_network_for(rules) if isinstance(bot, NetworkAgent) else None
        if not network:
            return agent.compiled_for(rules) or agent
        if network not in modules:
            module, playing = module_of(network), (network.temperature, bot.salt)
            modules[network] = (
                ModuleAgent(module, network.card.encoding, *playing) if module else agent
            )
        return modules[network]

    return list(map(way_under, all_rules))
