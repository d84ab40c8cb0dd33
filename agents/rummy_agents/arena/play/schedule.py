"""Who meets whom in a tournament."""

import itertools
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rummy_env import InputError
from rummy_env.errors import printable

MAX_LINEUPS = 2016  # a two-player round robin of 64


def lineups(entrants: int, players: int, against_field: bool) -> list[tuple[int, ...]]:
    """The entrant in each place of each table.

    In a round robin, every group that fills a table meets. With fewer entrants than seats, and
    when the first entrant meets a field, one entrant plays a table of copies of another.
    """
    if against_field:
        return [(0, *[rival] * (players - 1)) for rival in range(1, entrants)]
    if entrants < players:
        pairs = itertools.permutations(range(entrants), 2)
        return [(one, *[rival] * (players - 1)) for one, rival in pairs]
    if math.comb(entrants, players) > MAX_LINEUPS:
        raise InputError(
            f"{entrants} agents make {math.comb(entrants, players):,} tables of {players}, over "
            f"the limit of {MAX_LINEUPS:,}: enter fewer, or play one against the field"
        )
    return list(itertools.combinations(range(entrants), players))


def with_checkpoints(agents: Sequence[Any]) -> list[Any]:
    """The agents, with a run's `checkpoints` folder standing for every snapshot in it."""
    expanded = []
    for agent in agents:
        folder = Path(os.fsdecode(agent)) if isinstance(agent, str | os.PathLike) else None
        if not (folder and folder.name == "checkpoints" and folder.is_dir()):
            expanded.append(agent)
        elif files := sorted(folder.glob("*.onnx")):
            expanded += map(str, files)
        else:
            raise InputError(f"{printable(folder)}: there are no checkpoints in it yet")
    return expanded
