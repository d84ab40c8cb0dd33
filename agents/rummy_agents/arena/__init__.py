"""Matches, tournaments and benchmarks between agents, with intervals that can be trusted."""

from rummy_agents.arena.matches import MatchResult, match
from rummy_agents.arena.statistics.standings import TournamentResult
from rummy_agents.arena.suite import Scorecard, benchmark
from rummy_agents.arena.tournaments import stored_records, tournament

__all__ = [
    "MatchResult",
    "Scorecard",
    "TournamentResult",
    "benchmark",
    "match",
    "stored_records",
    "tournament",
]
