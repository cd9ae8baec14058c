"""The HTTP side of the app, on loopback."""

import logging
import secrets
import socket
import tempfile
import threading
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from ..campaign.campaign import Campaign
from ..errors import InputError, Outdated
from .actions import ACTIONS, ANY_VERSION
from .actions.downloads import Download
from .guard import Guard
from .page import page
from .session import Form, Session

MAX_FORM = 1_000_000  # bytes


class Server:
    def __init__(self, session: Session) -> None:
        self._session, self._one_at_a_time, self._news = session, threading.Lock(), _News()
        logging.getLogger("rankedcucb").addHandler(self._news)

    def app(self, token: str, port: int) -> Starlette:
        return Starlette(
            routes=[
                Route("/", lambda request: HTMLResponse(page(self._session.own_path.stem))),
                Route("/upload", self._upload, methods=["POST"]),
                Route("/news", lambda request: JSONResponse(self._news.latest), methods=["POST"]),
                Route("/do/{name}", self._act, methods=["POST"]),
            ],
            middleware=[Middleware(Guard, token, port)],
            exception_handlers={InputError: self._refused, OSError: self._refused},
        )

    async def _upload(self, request: Request) -> Response:
        name, beside = (request.query_params.get(key, "") for key in ("name", "beside"))
        size = int(request.headers.get("content-length", 0))
        ticket = await self._session.uploads.receive(name, size, request.stream(), beside)
        return JSONResponse({"ticket": ticket})

    async def _act(self, request: Request) -> Response:
        if (action := ACTIONS.get(request.path_params["name"])) is None:
            return Response(status_code=404)
        if int(request.headers.get("content-length", MAX_FORM)) >= MAX_FORM:
            return Response(status_code=413)
        return await run_in_threadpool(self._perform, action, await request.json())

    def _perform(self, action: Callable[[Session, Form], Any], form: Form) -> Response:
        session = self._session
        seen = nullcontext() if action in ANY_VERSION else session.as_seen(form.get("version", ""))
        with self._one_at_a_time, seen:
            self._news.latest = ""
            answer = action(session, form)
        if not isinstance(answer, Download):
            return JSONResponse(answer)
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(answer.name)}"}
        return Response(answer.content, media_type="application/octet-stream", headers=headers)

    def _refused(self, request: Request, error: Exception) -> Response:
        """A refusal is an answer for the page to show, not a failure of the request."""
        if not isinstance(error, InputError):
            return JSONResponse(
                {"error": f"A file could not be used: {getattr(error, 'strerror', '')}."}
            )
        return JSONResponse(
            {
                "error": self._session.in_page_words(str(error)),
                "option": error.option,
                "choices": error.choices,
                "outdated": isinstance(error, Outdated),
            }
        )


class _News(logging.Handler):
    """Keeps the latest word on slow work, for the page's progress bar."""

    latest = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.latest = record.getMessage()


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
        app = Server(Session(path, Path(scratch).resolve())).app(token, port)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))
        announce(f"http://127.0.0.1:{port}/?token={token}")
        server.run([listener])
