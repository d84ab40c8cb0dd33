"""Matches, tournaments and benchmarks between agents, with intervals that can be trusted."""

from typing import TYPE_CHECKING, Any

from rummy_agents.arena.checking import CheckResult, check
from rummy_agents.arena.ladder import BENCHMARK_RATINGS, benchmark_rating
from rummy_agents.arena.marking import Marks, PuzzleResult, mark_puzzles
from rummy_agents.arena.matches import MAX_MATCHES, head_to_head, match
from rummy_agents.arena.partners import CrossPlayResult, cross_play
from rummy_agents.arena.play.blocks import block_seed
from rummy_agents.arena.play.forfeits import Forfeit, ForfeitWarning
from rummy_agents.arena.play.recording import TRANSCRIPTS_FILE
from rummy_agents.arena.play.store import count_stored_matches, stored_outcomes, stored_records
from rummy_agents.arena.reports.stored import StoredReport, stored_reports
from rummy_agents.arena.statistics.meta_game import equilibrium
from rummy_agents.arena.statistics.ratings import Meeting, describe_rating, rate
from rummy_agents.arena.statistics.results import MatchResult, Result, Standing, TournamentResult
from rummy_agents.arena.statistics.scores import AgentScore, Pace, Scores, describe_endings
from rummy_agents.arena.suite import Scorecard, benchmark
from rummy_agents.arena.verifying import Verification, verify
from rummy_agents.progress import progress_bar

if TYPE_CHECKING:
    from rummy_agents.arena.contests import run_tournament
    from rummy_agents.arena.tournaments import extend_tournament, tournament

__all__ = [
    "BENCHMARK_RATINGS",
    "MAX_MATCHES",
    "TRANSCRIPTS_FILE",
    "AgentScore",
    "CheckResult",
    "CrossPlayResult",
    "Forfeit",
    "ForfeitWarning",
    "Marks",
    "MatchResult",
    "Meeting",
    "Pace",
    "PuzzleResult",
    "Result",
    "Scorecard",
    "Scores",
    "Standing",
    "StoredReport",
    "TournamentResult",
    "Verification",
    "benchmark",
    "benchmark_rating",
    "block_seed",
    "check",
    "count_stored_matches",
    "cross_play",
    "describe_endings",
    "describe_rating",
    "equilibrium",
    "extend_tournament",
    "head_to_head",
    "mark_puzzles",
    "match",
    "progress_bar",
    "rate",
    "run_tournament",
    "stored_outcomes",
    "stored_records",
    "stored_reports",
    "tournament",
    "verify",
]


def __getattr__(name: str) -> Any:
    """Only tournaments need pydantic, which would delay every match and every worker."""
    if name not in ("extend_tournament", "run_tournament", "tournament"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from rummy_agents.arena import contests

    return getattr(contests, name)
