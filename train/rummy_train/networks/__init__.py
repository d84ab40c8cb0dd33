"""The networks that are trained, and their export as agent files."""

from rummy_train.networks.cards import CardNetwork

__all__ = ["CardNetwork"]
