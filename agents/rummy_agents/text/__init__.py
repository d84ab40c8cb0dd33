"""The game in words: its rules for a reader, and an agent made of a language model."""

from rummy_agents.text.agent import TextAgent
from rummy_agents.text.rules import explain_rules

__all__ = ["TextAgent", "explain_rules"]
