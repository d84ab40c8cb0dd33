"""Failures that a run can be resumed from."""

from rummy_env import InputError


class PeerLost(InputError):
    """Another process of the run has ended."""
