"""Joins a tab's websocket to its session, which has a thread to itself so that no tab waits for another."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from starlette.websockets import WebSocket, WebSocketDisconnect

from sprue.workbench.session import Session, Turn
from sprue.workbench.wire import pack
from sprue.workspace.project import Project


class Connection:
    """Queues a tab's calls, changed files and finished jobs, and sends the session's answer to each."""

    def __init__(self, project: Project, websocket: WebSocket) -> None:
        self._websocket = websocket
        self._loop = asyncio.get_running_loop()
        self._turns: asyncio.Queue[Turn] = asyncio.Queue()
        self._session = Session(project, self._queue)

    def files_changed(self, paths: set[str]) -> None:
        """Tell the session of files that were saved."""
        self._queue(partial(self._session.files_changed, paths))

    async def run(self) -> None:
        """Serve the tab until it is closed."""
        await self._websocket.accept()
        answering = asyncio.create_task(self._answer())
        try:
            async for text in self._websocket.iter_text():
                self._queue(partial(self._session.handle, text))
        finally:
            answering.cancel()

    def _queue(self, turn: Turn) -> None:
        """Add a turn to the queue. Any thread may call this."""
        with suppress(RuntimeError):  # a job may end after the server has
            self._loop.call_soon_threadsafe(self._turns.put_nowait, turn)

    async def _answer(self) -> None:
        thread = ThreadPoolExecutor(1, "session")
        try:
            while True:
                turn = await self._turns.get()
                data = await self._loop.run_in_executor(thread, lambda turn: pack(turn()), turn)
                with suppress(WebSocketDisconnect, RuntimeError):  # the tab has been closed
                    await self._websocket.send_bytes(data)
        finally:
            thread.submit(self._session.close)  # after the turn that may be running
            thread.shutdown(wait=False)
