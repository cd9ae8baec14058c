"""Who may talk to the app: only its own page, opened from the link that was printed."""

from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    """The token is no cookie, as browsers send those to every port of a host."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app, self.token = app, token.encode()
        self.hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        request = Request(scope)
        host = request.headers.get("host")
        token = request.headers.get("x-token") or request.query_params.get("token", "")
        allowed = (
            host in self.hosts
            and request.headers.get("origin") in (None, f"http://{host}")
            and compare_digest(token.encode(), self.token)
        )
        refusal = PlainTextResponse("Open the whole link that rankedcucb serve printed.", 403)
        await (self.app if allowed else refusal)(scope, receive, send_guarded)
