"""Agents for Rummy 500. `rummy_agents.arena` plays them against each other."""

from rummy_agents.agent import Agent, Assessment
from rummy_agents.loading.names import load
from rummy_agents.networks.labelling import write_agent_file
from rummy_agents.networks.payoff import Payoff
from rummy_agents.rollouts import MoveValue, move_values
from rummy_agents.search.belief import Belief
from rummy_agents.search.network_search import NetworkSearch
from rummy_agents.text_agent import TextAgent

__all__ = [
    "Agent",
    "Assessment",
    "Belief",
    "MoveValue",
    "NetworkSearch",
    "Payoff",
    "TextAgent",
    "load",
    "move_values",
    "write_agent_file",
]
