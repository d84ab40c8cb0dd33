"""`results.json`, a tournament's published table."""

import contextlib
import json
from pathlib import Path
from typing import Any

from rummy_env.formats.rules import stored_rules

FILE = "results.json"
FORMAT, VERSION = "rummy500-standings", 2  # since 2, an interval's end may be null


def published_tournament(folder: Path) -> tuple[list[str], dict[str, Any]] | None:
    """The agents' names and the settings that a folder's table shows, if it can be read."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        table = json.loads((folder / FILE).read_bytes())
        rules, matches = stored_rules(table["rules"]), table["tables"][0]["matches"]
        names = [agent["name"] for agent in table["agents"]]
        return names, {"rules": rules, "seed": table["seed"], "matches": matches}
    return None


def published_equilibrium(folder: Path) -> dict[str, float] | None:
    """Each weight above 0 in the equilibrium that a folder's table shows, if it has one."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        weights = json.loads((folder / FILE).read_bytes())["nash"]
        return {name: float(weight) for name, weight in weights.items() if weight > 0}
    return None
