"""What text agents were asked and what they answered, as JSON Lines beside the games."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from rummy_agents.arena.play.blocks import Played
from rummy_env.inputs import PathLike, error_context

FILE = "transcripts.jsonl"
_HEADER = {"format": "rummy500-transcript", "version": 1}


def beside(records: PathLike) -> Path:
    return Path(records).with_suffix(f".{FILE}")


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
