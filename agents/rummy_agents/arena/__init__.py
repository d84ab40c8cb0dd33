"""Matches, tournaments and benchmarks between agents, with intervals that can be trusted."""

from rummy_agents.arena.checking import CheckResult, check
from rummy_agents.arena.config import read_config
from rummy_agents.arena.field import entries_from, is_checkpoints, is_folder_of_entries
from rummy_agents.arena.head_to_head import head_to_head
from rummy_agents.arena.matches import MAX_MATCHES, SECONDS_PER_MOVE, MatchResult, match
from rummy_agents.arena.plans import (
    Plan,
    outsiders,
    plan_in,
    rescanned,
    with_dropped,
    with_latecomers,
)
from rummy_agents.arena.play.blocks import block_seed
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.forfeits import no_forfeit_warnings
from rummy_agents.arena.play.players import Player
from rummy_agents.arena.play.progress import progress_bar
from rummy_agents.arena.play.store import has_store
from rummy_agents.arena.reports.spreadsheet import csv_text
from rummy_agents.arena.statistics.pace import PACE_HEADINGS, Pace
from rummy_agents.arena.statistics.ratings import Meeting, rate
from rummy_agents.arena.statistics.results import TournamentResult
from rummy_agents.arena.statistics.scores import (
    SCORE_HEADINGS,
    AgentScore,
    Scores,
    count_endings,
    describe_endings,
)
from rummy_agents.arena.suite import Scorecard, benchmark
from rummy_agents.arena.tournaments import extend_tournament, stored_records, tournament

__all__ = [
    "MAX_MATCHES",
    "PACE_HEADINGS",
    "SCORE_HEADINGS",
    "SECONDS_PER_MOVE",
    "AgentScore",
    "CheckResult",
    "Entrant",
    "MatchResult",
    "Meeting",
    "Pace",
    "Plan",
    "Player",
    "Scorecard",
    "Scores",
    "TournamentResult",
    "benchmark",
    "block_seed",
    "check",
    "count_endings",
    "csv_text",
    "describe_endings",
    "entries_from",
    "extend_tournament",
    "has_store",
    "head_to_head",
    "is_checkpoints",
    "is_folder_of_entries",
    "match",
    "no_forfeit_warnings",
    "outsiders",
    "plan_in",
    "progress_bar",
    "rate",
    "read_config",
    "rescanned",
    "stored_records",
    "tournament",
    "with_dropped",
    "with_latecomers",
]
