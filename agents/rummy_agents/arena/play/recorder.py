"""A match's games in a record file, each once."""

import os
import warnings
from collections.abc import Sequence

from rummy_agents.arena.play import transcripts
from rummy_agents.arena.play.blocks import Played
from rummy_agents.arena.play.forfeits import record_of
from rummy_env import Rules
from rummy_env.compiled import NOBODY
from rummy_env.errors import printable
from rummy_env.inputs import PathLike
from rummy_env.records import RecordWriter


class Recorder:
    """Agents that play alike repeat a game in each rotation, which would skew training data."""

    def __init__(self, path: PathLike, names: Sequence[str], rules: Rules) -> None:
        self._writer = RecordWriter(path)
        self._path, self._names, self._rules = os.fspath(path), names, rules
        self._written = self._repeats = 0

    def add(self, whole_blocks: Sequence[Played]) -> None:
        games: dict[tuple[int, bytes, str | None], Played] = {}
        for match in whole_blocks:
            forfeiter = None if match.forfeiter == NOBODY else self._names[match.forfeiter]
            games.setdefault((match.block, match.actions.tobytes(), forfeiter), match)
        for match in games.values():
            self._writer.write(record_of(match, self._names, self._rules))
        transcripts.add_transcripts(transcripts.beside(self._path), whole_blocks, self._names)
        self._written += len(games)
        self._repeats += len(whole_blocks) - len(games)

    def warn_of_repeats(self) -> None:
        if self._repeats:
            warnings.warn(
                f"{printable(self._path)} gets {self._written:,} of the "
                f"{self._written + self._repeats:,} matches: the rest repeat one of them move for "
                "move, since the agents played alike. For more games, ask for more matches",
                stacklevel=3,
            )
