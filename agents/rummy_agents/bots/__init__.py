"""The compiled baselines. Each decides from a view record alone, under any rules."""

from rummy_agents.bots.weights import STYLES

__all__ = ["STYLES"]
