"""Agents for Rummy 500. `rummy_agents.arena` plays them against each other."""

from rummy_agents.bots.champion import LEVELS
from rummy_agents.loading.bot_files import OUR_PACKAGES, import_bot
from rummy_agents.loading.folders import BEST_OF_RUN
from rummy_agents.loading.names import agent_contents, kind_of, load, load_code, resolve
from rummy_agents.move_ranking import MoveValue, move_values
from rummy_agents.networks import Payoff, network_of, write_agent_file
from rummy_agents.search import Belief, NetworkSearch
from rummy_agents.text import TextAgent
from rummy_env.agent import Agent, Assessment

__all__ = [
    "BEST_OF_RUN",
    "LEVELS",
    "OUR_PACKAGES",
    "Agent",
    "Assessment",
    "Belief",
    "MoveValue",
    "NetworkSearch",
    "Payoff",
    "TextAgent",
    "agent_contents",
    "import_bot",
    "kind_of",
    "load",
    "load_code",
    "move_values",
    "network_of",
    "resolve",
    "write_agent_file",
]
