"""What the server answers: refusals, and JSON that can hold a file's name which is not UTF-8."""

import json
import re
from collections.abc import Iterable
from typing import Any

from fastapi.responses import JSONResponse

from rummy_env import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")  # how Python holds a byte that it could not decode


class Refusal(InputError):
    """An error with which the page gets more than the message."""

    def __init__(self, message: str, status: int = 422, **details: Any) -> None:
        super().__init__(message)
        self.status, self.details = status, details


class PageResponse(JSONResponse):
    """JSON in whose text each undecoded byte is spelled out, as the terminal shows it."""

    def render(self, content: Any) -> bytes:
        text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return _SURROGATE.sub(lambda found: rf"\\u{ord(found[0]):x}", text).encode()


def original_name(shown: str, names: Iterable[str]) -> str:
    """The one of `names` that a page knows as `shown`; failing that, `shown` itself."""
    originals = {name.encode(errors="backslashreplace").decode(): name for name in names}
    return originals.get(shown, shown)
