"""Records of games: reading, writing and showing them."""

from rummy_env.records.record_files import RecordWriter, count_records, pick_records
from rummy_env.records.replay import moments, scene_of, transcript, why_it_ended, write_gif

__all__ = [
    "RecordWriter",
    "count_records",
    "moments",
    "pick_records",
    "scene_of",
    "transcript",
    "why_it_ended",
    "write_gif",
]
