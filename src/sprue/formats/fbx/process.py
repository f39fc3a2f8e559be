"""Runs the child process, and turns its crashes and hangs into errors."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

import msgspec

from sprue.core import contained
from sprue.core.errors import MissingLibraryError, SprueError
from sprue.core.limits import MIB
from sprue.formats.fbx.records import Scene
from sprue.formats.fbx.vetting import HINT, uneven_shape, vetted

_SHARE = contained.Share(size=8 * MIB, requests=128)
"""The most that one child process is given, since it frees no memory."""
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
        if len(batch) == _SHARE.requests or len(data) + sum(len(other) for _, other in batch) > _SHARE.size:
            yield from _extract(batch, as_engine)
            batch = []
        batch.append((path, data))
    yield from _extract(batch, as_engine)


def _extract(batch: list[File], as_engine: bool) -> Iterator[tuple[str, Scene | SprueError]]:
    """Read files in child processes. A crash is blamed on a file only if it was the first in its process."""
    while batch:
        output, cause = _ask_child([data for _, data in batch], as_engine)
        if cause.startswith((_NO_MODULE, "ImportError")):
            for path, _ in batch:
                yield path, MissingLibraryError.of(f"reading {path}", "ufbx", "fbx")
            return
        answers = [msgspec.msgpack.decode(each, type=Scene | str) for each in output] or [cause]
        for (path, data), answer in zip(batch, answers, strict=False):
            if isinstance(answer, str):
                contained.dismiss_all()  # a faulty file may have left its process short of memory
                yield path, SprueError(f"{path} cannot be read as FBX: {uneven_shape(data) or answer}", HINT)
            else:
                yield path, answer
        batch = batch[len(answers) :]


def _ask_child(files: list[bytes], as_engine: bool) -> contained.Answers:
    if not find_spec("ufbx"):
        return contained.Answers([], _NO_MODULE)
    script = Path(__file__).with_name("child.py")
    return contained.ask(script, ["--as-engine"] * as_engine, files, "FBX", _SHARE)
