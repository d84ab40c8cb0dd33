"""What the arena's commands share."""

import json
from argparse import Namespace
from typing import Any

from loky import cpu_count


def arena_settings(arguments: Namespace) -> dict[str, Any]:
    workers = min(cpu_count(), 64) if arguments.workers is None else arguments.workers
    return {"workers": workers, "progress": True} | given(arguments, "seconds_per_move")


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Those of the named flags that the user gave."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def print_result(result: Any, as_json: bool) -> None:
    print(json.dumps(result.to_dict(), indent=2, allow_nan=False) if as_json else result)
