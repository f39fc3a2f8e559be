"""Runs a native library in a child process, where bad input can crash it, hang it or fill its memory.

The parent calls `ask`, and the child's script calls `contained_child.serve`. Starting a child takes far
longer than reading a small file, so one that has done little may wait a moment for the next call.
"""

import atexit
import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from sprue.core.contained_child import SIZE_BYTES, size_of
from sprue.core.errors import SprueError
from sprue.core.limits import MIB

_SECONDS, _SECONDS_PER_MIB = 60, 10
_IDLE_SECONDS = 2
"""How long a child waits for another call."""
_MOST_SAID = 4096


class Answers(NamedTuple):
    """What a child process has answered."""

    answers: list[bytes]
    """One for each request, up to the request at which the child stopped."""
    cause: str
    """Why the child stopped, if there are fewer answers than requests."""


class Share(NamedTuple):
    """The most that one child process is given in its life, over several calls."""

    size: int = 0
    requests: int = 0


class _Launch(NamedTuple):
    """All that decides what a child does. A program that forks must not share its children."""

    command: tuple[str, ...]
    paths: str
    parent: int


_idle: dict["_Child", threading.Timer] = {}
"""The children that wait for a call, each with the timer that ends it. Whoever pops one owns it."""


def ask(
    script: Path, arguments: Sequence[str], requests: Sequence[bytes], what: str, share: Share | None = None
) -> Answers:
    """Have a script that calls `serve` answer some requests. `what` names the format that it reads.

    With a `share`, calls use one process until it has done that much. If a used process fails on the first
    request, a new one tries again, so that a request is never blamed for an earlier one.
    """
    paths = os.pathsep.join(path for path in sys.path if Path(path).is_absolute())
    launch = _Launch((sys.executable, "-P", str(script), *arguments), paths, os.getpid())
    size, answered = sum(map(len, requests)), Answers([], "")
    seconds = _SECONDS + _SECONDS_PER_MIB * size // MIB
    if child := share and _take(launch, Share(share.size - size, share.requests - len(requests))):
        answered = child.answer(requests, seconds)
    if not (child and answered.answers):
        child = _Child(launch, what)
        answered = child.answer(requests, seconds)
    if share and not answered.cause and child.has_done_at_most(share):
        timer = _idle[child] = _timer(_IDLE_SECONDS, _dismiss, child)
        timer.start()
    else:
        child.end()
    return answered


@atexit.register
def dismiss_all() -> None:
    """End every child that waits for a call, so that the next call has a new one."""
    for child in [*_idle]:
        if child.launch.parent == os.getpid():
            _dismiss(child)


def _dismiss(child: "_Child") -> None:
    if _claim(child):
        child.end()


def _take(launch: _Launch, most: Share) -> "_Child | None":
    fitting = (child for child in [*_idle] if child.launch == launch and child.has_done_at_most(most))
    return next(filter(_claim, fitting), None)


def _claim(child: "_Child") -> bool:
    if timer := _idle.pop(child, None):
        timer.cancel()
    return timer is not None


def _timer(seconds: float, function: Callable[..., object], *arguments: object) -> threading.Timer:
    timer = threading.Timer(seconds, function, arguments)
    timer.daemon = True
    return timer


class _Child:
    """One process, which one thread uses at a time."""

    def __init__(self, launch: _Launch, what: str) -> None:
        self.launch, self._done, self._said = launch, Share(), b""
        environment = os.environ | {"PYTHONPATH": launch.paths, "OPENBLAS_NUM_THREADS": "1"}
        pipe, top = subprocess.PIPE, Path(sys.executable).anchor  # on Windows, it would lock any other folder
        try:
            self._process = subprocess.Popen(
                launch.command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, cwd=top or None
            )
        except OSError as error:
            raise SprueError(f"cannot start the process that reads {what}: {error.strerror}") from error
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def has_done_at_most(self, share: Share) -> bool:
        return self._done.size <= share.size and self._done.requests <= share.requests

    def answer(self, requests: Sequence[bytes], seconds: int) -> Answers:
        """Send each request and read its answer. A process that fails or is too slow is ended."""
        answers: list[bytes] = []
        deadline, watchdog = time.monotonic() + seconds, _timer(seconds, self._process.kill)
        watchdog.start()
        try:
            with contextlib.suppress(OSError, EOFError):
                for request in requests:
                    answers.append(self._exchange(request))
                return Answers(answers, "")
            self._process.wait()  # for its own last words and status
        except BaseException:
            self.end()
            raise
        finally:
            watchdog.cancel()
        self.end()
        last_words = self._said.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_words or f"the reader stopped with status {self._process.returncode}"
        is_late = time.monotonic() >= deadline
        return Answers(answers, f"it took more than {seconds} seconds" if is_late else cause)

    def end(self) -> None:
        """Kill the process, and close its pipes."""
        with contextlib.suppress(OSError), self._process:
            self._process.kill()
            self._listener.join()

    def _exchange(self, request: bytes) -> bytes:
        into, out = self._process.stdin, self._process.stdout
        assert into and out
        self._done = Share(self._done.size + len(request), self._done.requests + 1)
        into.writelines([size_of(request), request])
        into.flush()
        head = out.read(SIZE_BYTES)
        answer = out.read(size := int.from_bytes(head, "little"))
        if len(head) < SIZE_BYTES or len(answer) < size:
            raise EOFError
        return answer

    def _listen(self) -> None:
        """Keep the end of what the process prints, so that a full pipe never stops it."""
        assert self._process.stderr
        while words := os.read(self._process.stderr.fileno(), _MOST_SAID):
            self._said = (self._said + words)[-_MOST_SAID:]
