"""Whom the learner plays: named agents, its current self, and its population."""

from collections.abc import Iterable
from typing import Any

import rummy_agents
from rummy_env.inputs import error_context
from rummy_train.config import POOL, SELF, TrainConfig
from rummy_train.own_code import refuse_stand_in


def load_agents(setting: str, agents: Iterable[Any], config: TrainConfig) -> dict[Any, Any]:
    """The agents that a setting gives, checked against the rules."""
    loaded = {}
    with error_context(setting):
        for seed, agent in enumerate(agents):
            refuse_stand_in(agent)
            loaded[agent] = rummy_agents.load(agent, seed)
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


class League:
    """The agents of every stage, loaded at the start, so that a wrong name costs no training.

    One member of the population at a time plays all the `pool` seats, and is swapped often: each
    network at the table costs forward passes on ever smaller batches, so seating them all would be
    far slower.
    """

    def __init__(self, config: TrainConfig) -> None:
        self.pool = rummy_agents.Agent()  # the key of the seats that the population fills
        loaded = {key: load_agents(key, agents, config) for key, agents in named_in(config).items()}
        self._seated = {SELF: SELF, POOL: self.pool} | loaded["partners"] | loaded["opponents"]
        self._baselines = loaded["evaluation.baselines"]

    def seated(self, shares: dict[Any, float]) -> dict[Any, float]:
        """A setting's shares, with agents in place of their names."""
        return {self._seated[agent]: share for agent, share in shares.items()}

    def baselines(self, config: TrainConfig) -> dict[str, Any]:
        return {name: self._baselines[name] for name in config.evaluation.baselines}
