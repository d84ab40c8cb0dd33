"""Failures that a run can be resumed from."""

from rummy_env import InputError


class ExchangeFailure(InputError):
    """The processes of a run could not pass a message."""


class PeerLost(ExchangeFailure):
    """Another process of the run has ended."""
