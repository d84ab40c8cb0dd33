"""Keeping other sites' pages, and oversized requests, away from the local server."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rummy_app.web.responses import Refusal, refusal_to

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 8192
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    def _refusal(self, headers: Headers) -> Refusal | None:
        host = headers.get("host", "").lower()
        is_own_page = headers.get("origin", f"http://{host}") == f"http://{host}"
        if host not in self._hosts or not is_own_page:
            return Refusal(f"open http://{min(self._hosts)} instead", 403)
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal():
            return Refusal("a request must state its Content-Length", 411)
        if len(length) > 9 or int(length) > MAX_REQUEST_BYTES:
            return Refusal(f"a request may be up to {MAX_REQUEST_BYTES} bytes", 413)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._app
        if scope["type"] != "lifespan":
            asked = Headers(scope=scope)
            if refusal := self._refusal(asked):
                answer = refusal_to(asked, refusal)
        await answer(scope, receive, send_with_headers)
