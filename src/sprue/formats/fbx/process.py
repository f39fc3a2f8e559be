"""Runs the child process, and turns its crashes and hangs into errors."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

import msgspec

from sprue.core.errors import MissingLibraryError, SprueError
from sprue.core.limits import MIB
from sprue.formats.fbx.records import Scene
from sprue.formats.fbx.vetting import HINT, uneven_shape, vetted

_BATCH_BYTES, _BATCH_FILES = 8 * MIB, 128
"""The most that one child process is given, since it frees no memory."""
_SECONDS, _SECONDS_PER_MIB = 60, 10
_SIZE_BYTES = 8
_NO_MODULE = "ModuleNotFoundError"

File = tuple[str, bytes]
"""A resource path and its bytes."""


def extract_all(files: Iterable[File], *, as_engine: bool) -> Iterator[tuple[str, Scene | SprueError]]:
    """Yield each FBX file's path with its scene or its error, in no fixed order. Files share processes."""
    batch: list[File] = []
    for path, stored in files:
        try:
            data = vetted(stored, path)
        except SprueError as error:
            yield path, error
            continue
        if len(batch) == _BATCH_FILES or len(data) + sum(len(other) for _, other in batch) > _BATCH_BYTES:
            yield from _extract(batch, as_engine)
            batch = []
        batch.append((path, data))
    yield from _extract(batch, as_engine)


def _extract(batch: list[File], as_engine: bool) -> Iterator[tuple[str, Scene | SprueError]]:
    """Read files in child processes. A crash is blamed on a file only if it was the first in its process."""
    while batch:
        files = [data for _, data in batch]
        output, cause = _run_child(files, as_engine) if find_spec("ufbx") else (b"", _NO_MODULE)
        if cause.startswith((_NO_MODULE, "ImportError")):
            for path, _ in batch:
                yield path, MissingLibraryError.of(f"reading {path}", "ufbx", "fbx")
            return
        answers = [*_answers(output)] or [cause]
        for (path, data), answer in zip(batch, answers, strict=False):
            if isinstance(answer, str):
                yield path, SprueError(f"{path} cannot be read as FBX: {uneven_shape(data) or answer}", HINT)
            else:
                yield path, answer
        batch = batch[len(answers) :]


def _run_child(files: list[bytes], as_engine: bool) -> tuple[bytes, str]:
    """Run one child process. Returns its output, and the cause to report if that output is incomplete."""
    request = b"".join(len(data).to_bytes(_SIZE_BYTES, "little") + data for data in files)
    command = [sys.executable, "-P", str(Path(__file__).with_name("child.py")), *["--as-engine"] * as_engine]
    paths = os.pathsep.join(path for path in sys.path if Path(path).is_absolute())
    environment = os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
    seconds = _SECONDS + _SECONDS_PER_MIB * len(request) // MIB
    try:
        child = subprocess.run(command, input=request, capture_output=True, env=environment, timeout=seconds)
    except subprocess.TimeoutExpired as expired:
        return expired.stdout or b"", f"it took more than {seconds} seconds"
    except OSError as error:
        raise SprueError(f"cannot start the process that reads FBX: {error.strerror}") from error
    last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return child.stdout, last_words or f"the reader stopped with status {child.returncode}"


def _answers(output: bytes) -> Iterator[Scene | str]:
    view, at = memoryview(output), 0
    while at < len(view):
        start = at + _SIZE_BYTES
        at = start + int.from_bytes(view[at:start], "little")
        if at <= len(view):
            yield msgspec.msgpack.decode(view[start:at], type=Scene | str)
