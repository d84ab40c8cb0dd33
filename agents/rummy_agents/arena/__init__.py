"""Matches, tournaments and benchmarks between agents, with intervals that can be trusted."""

from rummy_agents.arena.matches import MatchResult, match

__all__ = ["MatchResult", "match"]
