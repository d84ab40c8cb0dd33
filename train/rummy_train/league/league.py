"""Whom the learner plays: named agents, its current self, and its past snapshots."""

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


class League:
    """One snapshot at a time plays all the `pool` seats, and is swapped often: each network at the
    table costs forward passes on ever smaller batches, so seating them all would be far slower."""

    def __init__(self, config: TrainConfig) -> None:
        self.pool = rummy_agents.Agent()  # the key of the seats that snapshots fill
        given = [agent for agent in config.opponents if agent not in (SELF, POOL)]
        agents = {SELF: SELF, POOL: self.pool} | load_agents("opponents", given, config)
        self.shares = {agents[agent]: share for agent, share in config.opponents.items()}
        self.baselines = load_agents("evaluation.baselines", config.evaluation.baselines, config)
