"""Keeps other web sites out, since a browser lets any page call loopback, even by rebinding its name."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_NAMES = ("127.0.0.1", "localhost")
# NiceGUI's page has inline scripts, and Vue compiles templates with `eval`.
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'; form-action 'none'"
)


class Guard:
    """ASGI middleware that refuses requests and websockets with a foreign `Host` or `Origin`."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}" for name in _NAMES} | set(_NAMES if port == 80 else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        if scope["type"] == "lifespan" or self._is_own(Headers(scope=scope)):
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # before the handshake, this is a 403
        else:
            await PlainTextResponse("The workbench answers only its own page.\n", 403)(scope, receive, send)

    def _is_own(self, headers: Headers) -> bool:
        host = ",".join(headers.getlist("host")).lower()
        return host in self._hosts and all(origin == f"http://{host}" for origin in headers.getlist("origin"))
