"""Runs a native library in a child process, where bad input can crash it, hang it or fill its memory.

The parent calls `ask`, and the child's script calls `contained_child.serve`.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sprue.core.contained_child import SIZE_BYTES, size_of
from sprue.core.errors import SprueError
from sprue.core.limits import MIB

_SECONDS, _SECONDS_PER_MIB = 60, 10


class Answers(NamedTuple):
    """What a child process has answered."""

    answers: list[memoryview]
    """One for each request, up to the request at which the child stopped."""
    cause: str
    """Why the child stopped, if there are fewer answers than requests."""


def ask(script: Path, arguments: Sequence[str], requests: Sequence[bytes], what: str) -> Answers:
    """Run a script that calls `serve`, and wait for it to end. `what` names the format that it reads."""
    stream = b"".join(part for request in requests for part in (size_of(request), request))
    command = [sys.executable, "-P", str(script), *arguments]
    paths = os.pathsep.join(path for path in sys.path if Path(path).is_absolute())
    environment = os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
    seconds = _SECONDS + _SECONDS_PER_MIB * len(stream) // MIB
    try:
        child = subprocess.run(command, input=stream, capture_output=True, env=environment, timeout=seconds)
    except subprocess.TimeoutExpired as expired:
        return Answers([*_messages(expired.stdout or b"")], f"it took more than {seconds} seconds")
    except OSError as error:
        raise SprueError(f"cannot start the process that reads {what}: {error.strerror}") from error
    last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    cause = last_words or f"the reader stopped with status {child.returncode}"
    return Answers([*_messages(child.stdout)], cause)


def _messages(output: bytes) -> Iterator[memoryview]:
    view, at = memoryview(output), 0
    while at < len(view):
        start = at + SIZE_BYTES
        at = start + int.from_bytes(view[at:start], "little")
        if at <= len(view):
            yield view[start:at]
