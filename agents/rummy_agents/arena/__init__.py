"""Matches, tournaments and benchmarks between agents, with intervals that can be trusted."""

from rummy_agents.arena.checking import CheckResult, check
from rummy_agents.arena.matches import MatchResult, match
from rummy_agents.arena.statistics.results import TournamentResult
from rummy_agents.arena.suite import Scorecard, benchmark
from rummy_agents.arena.tournaments import extend_tournament, stored_records, tournament

__all__ = [
    "CheckResult",
    "MatchResult",
    "Scorecard",
    "TournamentResult",
    "benchmark",
    "check",
    "extend_tournament",
    "match",
    "stored_records",
    "tournament",
]
