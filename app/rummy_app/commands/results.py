"""What a command gives back: its printed result, and its exit status."""

import json
from typing import Any

CHECK_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def print_result(result: Any, as_json: bool) -> None:
    print(json.dumps(result.to_dict(), indent=2, allow_nan=False) if as_json else result)
