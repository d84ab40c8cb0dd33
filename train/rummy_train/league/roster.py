"""The agents and the code that a run's settings name."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from rummy_agents import load
from rummy_env import Rules
from rummy_env.agent import Adapter
from rummy_env.inputs import error_context
from rummy_train.config import TrainConfig
from rummy_train.config.stages import CODE
from rummy_train.config.train_config import POOL, SELF
from rummy_train.own_code import is_code, is_torch_module, refuse_stand_in


def load_agents(setting: str, agents: Iterable[Any], config: TrainConfig) -> dict[Any, Any]:
    """The agents that a setting gives, checked against the rules."""
    loaded: dict[Any, Any] = {}
    with error_context(setting):
        for seed, agent in enumerate(agents):
            refuse_stand_in(agent)
            if is_torch_module(agent):
                from rummy_train.games.opponents import ModuleAgent  # torch is loaded already

                loaded[agent] = ModuleAgent(agent, config.model_card.encoding)
            else:
                loaded[agent] = load(agent, seed)
            for rules in config.all_rules:
                loaded[agent].check_rules(rules)
    return loaded


def named_in(config: TrainConfig) -> dict[str, list[Any]]:
    """By setting, the agents that any stage names."""
    named: dict[str, dict[Any, Any]] = {"opponents": {}, "partners": {}, "evaluation.baselines": {}}
    for stage in config.by_stage:
        named["opponents"] |= stage.opponents
        named["partners"] |= stage.partners
        named["evaluation.baselines"] |= dict.fromkeys(stage.evaluation.baselines)
    for setting in ("opponents", "partners"):
        named[setting].pop(SELF, None)
        named[setting].pop(POOL, None)
    return {setting: list(agents) for setting, agents in named.items()}


def code_in(config: TrainConfig) -> dict[str, Any]:
    """By setting, the user's own classes and functions."""
    given = {setting: attrgetter(setting)(config) for setting in CODE}
    return {setting: code for setting, code in given.items() if is_code(code)}


class Roster:
    """The agents of every stage, loaded at the start, so that a wrong name costs no training."""

    def __init__(self, config: TrainConfig) -> None:
        loaded = {key: load_agents(key, agents, config) for key, agents in named_in(config).items()}
        self._seated = loaded["partners"] | loaded["opponents"]
        self._baselines = loaded["evaluation.baselines"]

    def seated(self, shares: dict[Any, float], pool: Any) -> dict[Any, float]:
        """A setting's shares, with agents in place of their names."""
        agents = self._seated | {SELF: SELF, POOL: pool}
        return {agents[name]: share for name, share in shares.items()}

    def compiled_bots(self, rules: Rules) -> list[Any]:
        return [one for one in self._seated.values() if Adapter.of(one).compiled_for(rules)]

    def baselines(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self._baselines[name] for name in names}
