"""Networks as agents. An *agent file* is one ONNX model, which plays without torch."""

from rummy_agents.networks.labelling import write_agent_file
from rummy_agents.networks.model_card import ModelCard, Payoff
from rummy_agents.networks.neural import NetworkAgent, Neural, UnfamiliarRulesWarning, network_of

__all__ = [
    "ModelCard",
    "NetworkAgent",
    "Neural",
    "Payoff",
    "UnfamiliarRulesWarning",
    "network_of",
    "write_agent_file",
]
