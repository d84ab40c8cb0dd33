"""What the server answers: pages, refusals, and JSON that can hold any file's name."""

import html
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from string import Template
from typing import Any

from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.datastructures import Headers

from rummy_env import InputError
from rummy_env.errors import printable

NO_SUCH_PAGE = "there is no page at this address"
STATIC = Path(__file__).with_name("static")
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


def page(file: str) -> Callable[[], FileResponse]:
    return lambda: FileResponse(STATIC / file)


def refusal_to(request: Headers, refusal: Refusal) -> Response:
    """A page for a person who has opened an address, and JSON for a page's script."""
    if "text/html" not in request.get("accept", ""):
        return PageResponse({"error": str(refusal), **refusal.details}, refusal.status)
    template = Template((STATIC / "refusal.html").read_text("utf-8"))
    return HTMLResponse(template.substitute(reason=html.escape(printable(refusal))), refusal.status)


def shown_name(name: str) -> str:
    """A name as a page gets it."""
    return name.encode(errors="backslashreplace").decode()


def original_name(shown: str, names: Iterable[str]) -> str:
    """The one of `names` that a page knows as `shown`; failing that, `shown` itself."""
    originals = {shown_name(name): name for name in names}
    return originals.get(shown, shown)
