"""Records of games: reading, writing and showing them."""

from rummy_env.records.outcome import Outcome
from rummy_env.records.record_files import RecordWriter, count_records, pick_records, read_outcomes
from rummy_env.records.replay import moments, scene_of, transcript, why_it_ended, write_gif

__all__ = [
    "Outcome",
    "RecordWriter",
    "count_records",
    "moments",
    "pick_records",
    "read_outcomes",
    "scene_of",
    "transcript",
    "why_it_ended",
    "write_gif",
]
