"""Starts the workbench. This module imports without the `workbench` extra, to say how to install it."""

import os
import socket
import threading
import webbrowser
from collections.abc import Callable
from importlib.util import find_spec

from sprue.core.errors import SprueError
from sprue.workspace.project import Project

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8470


def serve(project: Project, port: int | None, *, browser: bool, announce: Callable[[str], object]) -> None:
    """Run until interrupted. `announce` is given the address once requests are answered."""
    if not (find_spec("nicegui") and find_spec("watchfiles")):
        raise SprueError("the workbench is not installed", 'install it with: pip install "sprue[workbench]"')
    from sprue.workbench import server

    with listen(port) as listener:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"

        def ready() -> None:
            announce(f"The workbench for {project.root} is at {address} (Ctrl-C stops it)")
            if browser:  # a browser that runs in the terminal would not return
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

        server.run(project, listener, ready)


def listen(port: int | None) -> socket.socket:
    """Open a socket on loopback. Without a port, take the usual one so that bookmarks work, or else any."""
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        reason = os.strerror(error.errno or 0)
        raise SprueError(f"cannot listen on port {port}: {reason}", "choose another with `port`") from error
