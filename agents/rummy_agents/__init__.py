"""Agents for Rummy 500. `rummy_agents.arena` plays them against each other."""

from rummy_agents.agent import Agent
from rummy_agents.model_file import write_agent_file
from rummy_agents.names import load

__all__ = ["Agent", "load", "write_agent_file"]
