"""The local server: its routes, its errors, and starting it."""

import mimetypes
import socket
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

import uvicorn
from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from rummy_app.web.guard import HOST, Guard
from rummy_app.web.responses import PageResponse, Refusal
from rummy_env import InputError
from rummy_env.inputs import integer

DEFAULT_PORT = 8500
_STATIC = Path(__file__).with_name("static")
_LINKED = {"play.html": {"/review": "replay.html", "/advice": "position.html"}}
_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".html": "text/html",
    ".svg": "image/svg+xml",
}


def build_app(routes: APIRouter, page: str, port: int) -> FastAPI:
    for suffix, media_type in _TYPES.items():  # on Windows, the registry may say otherwise
        mimetypes.add_type(media_type, suffix)
    # Its pages of docs would fetch scripts from outside.
    app = FastAPI(openapi_url=None, default_response_class=PageResponse)
    app.state.closing = threading.Event()  # tells the threads of reviews to stop
    app.add_middleware(Guard, port=port)
    app.include_router(routes, prefix="/api")
    app.mount("/static", StaticFiles(directory=_STATIC))
    for path, file in {"/": page, **_LINKED.get(page, {})}.items():
        app.get(path)(_page(file))

    @app.exception_handler(InputError)
    def refuse(request: Request, error: InputError) -> PageResponse:
        refusal = error if isinstance(error, Refusal) else Refusal(str(error))
        return PageResponse({"error": str(refusal), **refusal.details}, refusal.status)

    @app.exception_handler(RequestValidationError)
    def refuse_shape(request: Request, error: RequestValidationError) -> PageResponse:
        first = error.errors()[0]
        return PageResponse({"error": f"{first['loc'][-1]!r}: {first['msg']}"}, 422)

    return app


def _page(file: str) -> Callable[[], FileResponse]:
    return lambda: FileResponse(_STATIC / file)


def serve(routes: APIRouter, page: str, port: int | None, open_browser: bool) -> None:
    """Serve until Ctrl-C. Without a port, any free one stands in if the usual one is taken."""
    with _listen(port) as listener:
        # Connections inherit this. Without it, each body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        address = f"http://{HOST}:{port}"
        print(f"The table is at {address} (Ctrl-C stops it)", flush=True)
        if open_browser:
            # A text browser would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        app = build_app(routes, page, port)
        try:
            uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])
        finally:
            app.state.closing.set()


def _listen(port: int | None) -> socket.socket:
    wanted = DEFAULT_PORT if port is None else integer("--port", port, 0, 65_535)
    try:
        return socket.create_server((HOST, wanted))
    except OSError:
        if port is None:
            return socket.create_server((HOST, 0))
        raise InputError(f"port {port} is in use or not allowed: choose another --port") from None
