"""A benchmark's scorecard, as `rummy benchmark --json` prints it."""

from typing import Any

from rummy_env.errors import InputError
from rummy_env.inputs.files import check_format

FORMAT, VERSION = "rummy500-scorecard", 1
MARKER = {"format": FORMAT, "version": VERSION}


def stored_scorecard(stored: Any) -> dict[str, Any]:
    """The fields of a scorecard, if this release can verify it."""
    if isinstance(stored, dict) and "suite_version" in stored and "format" not in stored:
        raise InputError("it is too old to name its agent by hash: run the benchmark again")
    check_format(stored, FORMAT, VERSION)
    return {key: value for key, value in stored.items() if key not in MARKER}
