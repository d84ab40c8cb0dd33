"""The local server: its routes, its errors, and starting it."""

import mimetypes
import socket
import threading
import webbrowser

import uvicorn
from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from rummy_app.web.guard import HOST, Guard
from rummy_app.web.responses import NO_SUCH_PAGE, STATIC, PageResponse, Refusal, refusal_to
from rummy_env import InputError
from rummy_env.inputs import integer

DEFAULT_PORT = 8500
_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".html": "text/html",
    ".svg": "image/svg+xml",
}


def build_app(routes: APIRouter, port: int) -> FastAPI:
    for suffix, media_type in _TYPES.items():  # on Windows, the registry may say otherwise
        mimetypes.add_type(media_type, suffix)
    # Its pages of docs would fetch scripts from outside.
    app = FastAPI(openapi_url=None, default_response_class=PageResponse)
    app.state.closing = threading.Event()  # tells the threads of reviews to stop
    app.add_middleware(Guard, port=port)
    app.include_router(routes)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.exception_handler(InputError)
    def refuse(request: Request, error: InputError) -> Response:
        refusal = error if isinstance(error, Refusal) else Refusal(error.for_players or str(error))
        return refusal_to(request.headers, refusal)

    @app.exception_handler(RequestValidationError)
    def refuse_shape(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return refusal_to(request.headers, Refusal(f"{first['loc'][-1]!r}: {first['msg']}"))

    @app.exception_handler(HTTPException)
    def refuse_address(request: Request, error: HTTPException) -> Response:
        return refusal_to(request.headers, Refusal(NO_SUCH_PAGE, error.status_code))

    return app


def serve(routes: APIRouter, port: int | None, open_browser: bool) -> None:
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
        app = build_app(routes, port)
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
