"""The HTTP side of the app: three routes, on loopback."""

import secrets
import socket
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from ..campaign.campaign import Campaign
from ..campaign.importing.options import RecordOptions
from ..campaign.settings import Settings
from ..errors import InputError
from ..files.dialect import Dialect
from ..files.formats import WRITTEN
from ..options import as_typed
from ..report.templating import assets, environment
from .actions import NAMES, Actions
from .guard import Guard
from .uploads import Uploads

HOME = Path(__file__).parent
MAX_FORM = 1_000_000  # bytes
OPTIONS = {
    "settings": as_typed(Settings),
    "log_options": as_typed(RecordOptions, "log"),
    "track_options": as_typed(RecordOptions, "tracks"),
    "reading": as_typed(Dialect),
}


def make_app(path: Path, scratch: Path, token: str, port: int) -> Starlette:
    uploads, one_at_a_time = Uploads(scratch), threading.Lock()
    actions = Actions(path, uploads)

    def page(request: Request) -> Response:
        embedded = assets(HOME / "static/app.js", HOME / "static/app.css", connect="'self'")
        template = environment(HOME / "templates").get_template("app.html")
        return HTMLResponse(
            template.render(**embedded, **OPTIONS, name=path.stem, formats=WRITTEN, data={})
        )

    async def upload(request: Request) -> Response:
        name, size = (
            request.query_params.get("name", ""),
            int(request.headers.get("content-length", 0)),
        )
        return JSONResponse({"ticket": await uploads.receive(name, size, request.stream())})

    def perform(name: str, form: dict[str, Any]) -> Response:
        with one_at_a_time:
            answer = getattr(actions, name)(form)
        if isinstance(answer, dict):
            return JSONResponse(answer)
        headers = {"Content-Disposition": f'attachment; filename="{answer[0]}"'}
        return Response(answer[1], media_type="application/octet-stream", headers=headers)

    async def act(request: Request) -> Response:
        if (name := request.path_params["name"]) not in NAMES:
            return Response(status_code=404)
        if int(request.headers.get("content-length", MAX_FORM)) >= MAX_FORM:
            return Response(status_code=413)
        return await run_in_threadpool(perform, name, await request.json())

    def refused(request: Request, error: Exception) -> Response:
        # A refusal is an answer for the page to show, not a failure of the request.
        return JSONResponse({"error": str(error), "option": getattr(error, "option", None)})

    return Starlette(
        routes=[
            Route("/", page),
            Route("/upload", upload, methods=["POST"]),
            Route("/do/{name}", act, methods=["POST"]),
        ],
        middleware=[Middleware(Guard, token, port)],
        exception_handlers={InputError: refused, OSError: refused},
    )


def serve(path: Path, port: int, announce: Callable[[str], None]) -> None:
    """Run until interrupted. `announce` gets the link. Port 0 takes any that is free."""
    if path.exists():
        Campaign(path)
    token = secrets.token_urlsafe(24)
    with (
        socket.create_server(("127.0.0.1", port)) as listener,
        tempfile.TemporaryDirectory() as scratch,
    ):
        port = listener.getsockname()[1]
        app = make_app(path, Path(scratch), token, port)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))
        announce(f"http://127.0.0.1:{port}/?token={token}")
        server.run([listener])
