"""Agents for Rummy 500. `rummy_agents.arena` plays them against each other."""

from rummy_agents.agent import CompiledBot
from rummy_agents.info import AgentInfo, agent_info
from rummy_agents.loading.hashes import agent_hash
from rummy_agents.loading.mixture import Mixture
from rummy_agents.loading.names import agent_contents, kind_of, load, load_code
from rummy_agents.move_ranking import MoveValue, move_values
from rummy_agents.networks import Payoff, write_agent_file
from rummy_agents.search import Belief, NetworkSearch
from rummy_agents.text import TextAgent
from rummy_env.agent import Agent, Assessment

__all__ = [
    "Agent",
    "AgentInfo",
    "Assessment",
    "Belief",
    "CompiledBot",
    "Mixture",
    "MoveValue",
    "NetworkSearch",
    "Payoff",
    "TextAgent",
    "agent_contents",
    "agent_hash",
    "agent_info",
    "kind_of",
    "load",
    "load_code",
    "move_values",
    "write_agent_file",
]
