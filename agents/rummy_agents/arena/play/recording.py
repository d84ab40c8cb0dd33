"""Matches in a record file, and beside it what text agents were asked and what they answered."""

import json
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from rummy_agents.arena.play.blocks import Played
from rummy_env import Rules
from rummy_env.compiled import NOBODY
from rummy_env.errors import printable
from rummy_env.inputs import PathLike, error_context
from rummy_env.records import RecordWriter

TRANSCRIPTS_FILE = "transcripts.jsonl"
"""The file of text agents' calls in a tournament's folder, and the ending of one beside records."""

_HEADER = {"format": "rummy500-transcript", "version": 1}


class Recorder:
    """Agents that play alike repeat a game in each rotation, which would skew training data."""

    def __init__(self, path: PathLike, names: Sequence[str], rules: Rules) -> None:
        self._writer = RecordWriter(path)
        self._path, self._names, self._rules = Path(path), names, rules
        self._played = self._written = 0

    def add(self, whole_blocks: Sequence[Played]) -> None:
        games: dict[tuple[int, bytes, str | None], Played] = {}
        for match in whole_blocks:
            forfeiter = None if match.forfeiter == NOBODY else self._names[match.forfeiter]
            games.setdefault((match.block, match.actions.tobytes(), forfeiter), match)
        for match in games.values():
            self._writer.write(match.record(self._names, self._rules))
        add_transcripts(self._path.with_suffix(f".{TRANSCRIPTS_FILE}"), whole_blocks, self._names)
        self._played += len(whole_blocks)
        self._written += len(games)

    def warn_of_repeats(self) -> None:
        if self._written < self._played:
            warnings.warn(
                f"{printable(self._path)} gets {self._written:,} of the {self._played:,} matches: "
                "the rest repeat one of them move for move, since the agents played alike. For "
                "more games, ask for more matches",
                stacklevel=3,
            )


def add_transcripts(path: Path, matches: Iterable[Played], names: Sequence[str]) -> None:
    """A line for each call. The `seed` and the `agents` by seat are those of the game's record."""
    lines = []
    for match in matches:
        game = {"seed": match.seed, "agents": [names[agent] for agent in match.seating]}
        for agent, exchange in match.transcript:
            lines.append(json.dumps(_HEADER | game | {"agent": names[agent]} | exchange._asdict()))
    if lines:
        with error_context(path), path.open("ab") as file:
            file.write("".join(f"{line}\n" for line in lines).encode())
