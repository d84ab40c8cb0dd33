"""The public path of the RLlib adapter."""

from rummy_train.interop.rllib import MaskedCardModule, RummyMultiAgentEnv, export_module

__all__ = ["MaskedCardModule", "RummyMultiAgentEnv", "export_module"]
