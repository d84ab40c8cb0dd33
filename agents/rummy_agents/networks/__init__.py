"""Agent files: ONNX models that play without torch."""

from rummy_agents.networks.model_card import ModelCard, labelled, open_session
from rummy_agents.networks.neural import Neural
from rummy_agents.networks.payoff import Payoff

__all__ = ["ModelCard", "Neural", "Payoff", "labelled", "open_session"]
