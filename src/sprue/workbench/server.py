"""The web server: NiceGUI's page, the files in `web/`, and a websocket for each tab."""

import asyncio
import logging
import signal
import socket
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Response, WebSocket
from fastapi.staticfiles import StaticFiles
from nicegui import ui
from starlette.types import Scope

from sprue.baking import Baker
from sprue.core.settings import Settings
from sprue.core.tree import MemoryTree
from sprue.entities.variants import empty_variant
from sprue.runtime import Context, Instance
from sprue.workbench.connection import Connection
from sprue.workbench.guard import Guard
from sprue.workbench.watcher import changes
from sprue.workspace.project import Project

_WEB = Path(__file__).parent / "web"
_STYLE_SHEETS = ("theme", "layout", "panels", "builders", "dressing", "motion", "starting", "exporting")


class Workbench(ui.element, component="web/workbench.js"):
    """The whole page, as one Vue component."""


class _WebFiles(StaticFiles):
    """Static files that the browser revalidates, so that it never mixes the modules of two versions."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def run(project: Project, listener: socket.socket, ready: Callable[[], None]) -> None:
    """Serve on a socket that is listening already. NiceGUI allows this once in a process."""
    for handler in logging.getLogger("sprue").handlers:  # warnings go to the page, and not to the terminal
        handler.setLevel(logging.ERROR)
    config = uvicorn.Config(
        Guard(_application(project, ready), listener.getsockname()[1]),
        log_level="warning",
        ws="wsproto",
        ws_per_message_deflate=False,  # it would cost far more than loopback does
        ws_ping_interval=None,  # a tab that is slow to answer, as after a sleep, must keep its unsaved edits
        timeout_graceful_shutdown=2,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # or NiceGUI's semaphores would be left behind
    threading.Thread(target=_warm_up, daemon=True).start()
    uvicorn.Server(config).run([listener])


def _warm_up() -> None:
    """Load the kernels while the browser starts."""
    Instance(Context(Baker(MemoryTree({}), Settings())), empty_variant().model).update(0)


def _application(project: Project, ready: Callable[[], None]) -> FastAPI:
    connections: set[Connection] = set()

    async def watch(stop: asyncio.Event) -> None:
        async for paths in changes(project.root, stop):
            for connection in connections:
                connection.files_changed(paths)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stop = asyncio.Event()
        watching = asyncio.create_task(watch(stop))
        ready()
        yield
        stop.set()
        await watching

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.mount("/web", _WebFiles(directory=_WEB))

    @app.websocket("/session")
    async def session(websocket: WebSocket) -> None:
        connection = Connection(project, websocket)
        connections.add(connection)
        try:
            await connection.run()
        finally:
            connections.remove(connection)

    ui.page("/")(_page)
    ui.run_with(
        app,
        title="Sprue workbench",
        favicon=_WEB / "icon.svg",
        dark=True,
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=60,  # compiling the kernels must not look like a lost connection
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return app


def _page() -> None:
    for sheet in _STYLE_SHEETS:
        ui.add_head_html(f'<link rel="stylesheet" href="/web/{sheet}.css">')
    Workbench()
