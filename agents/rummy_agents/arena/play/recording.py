"""Matches in a record file, and beside it what text agents were asked and what they answered."""

import codecs
import hashlib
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
    """No game is written twice, since that would skew training data.

    Agents that play alike repeat a game in each rotation, and a seed used again repeats all.
    """

    def __init__(self, path: PathLike, names: Sequence[str], rules: Rules) -> None:
        self._writer = RecordWriter(path)
        self._path, self._names, self._rules = Path(path), names, rules
        self._played = self._alike = self._known = 0
        with error_context(path), self._path.open("rb") as file:
            self._earlier = set(map(_digest, file))

    def add(self, whole_blocks: Sequence[Played]) -> None:
        games: dict[tuple[int, bytes, str | None], Played] = {}
        for match in whole_blocks:
            forfeiter = None if match.forfeiter == NOBODY else self._names[match.forfeiter]
            games.setdefault((match.seed, match.actions.tobytes(), forfeiter), match)
        for match in games.values():
            record = match.record(self._names, self._rules)
            if self._earlier and _digest(record.to_json().encode()) in self._earlier:
                self._known += 1
            else:
                self._writer.write(record)
        add_transcripts(self._path.with_suffix(f".{TRANSCRIPTS_FILE}"), whole_blocks, self._names)
        self._played += len(whole_blocks)
        self._alike += len(whole_blocks) - len(games)

    def warn_of_repeats(self) -> None:
        written = self._played - self._alike - self._known
        gets = f"{printable(self._path)} gets {written:,} of the {self._played:,} matches"
        if self._known:
            warnings.warn(
                f"{gets}: it holds the rest already. For other games, give another seed",
                stacklevel=3,
            )
        elif self._alike:
            warnings.warn(
                f"{gets}: the rest repeat one of them move for move, since the agents played "
                "alike. For more games, ask for more matches",
                stacklevel=3,
            )


def _digest(line: bytes) -> bytes:
    return hashlib.sha256(line.removeprefix(codecs.BOM_UTF8).strip()).digest()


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
