"""Notices files that are saved under the root."""

import asyncio
import os
from collections.abc import AsyncIterator
from pathlib import Path

from watchfiles import Change, awatch

_QUIET_MS = 10
"""How long the disk must rest before changes count. An editor's write and rename fall well within it."""


async def changes(root: Path, stop: asyncio.Event) -> AsyncIterator[set[str]]:
    """The resource paths of each burst of changes. Dot files are no resources, so they are left out."""
    try:
        async for paths in _changes(root, stop, poll=None):
            yield paths
    except (OSError, RuntimeError):  # the system has no more watches to give, or the disk takes none
        async for paths in _changes(root, stop, poll=True):
            yield paths


def _counts(change: Change, name: str) -> bool:
    """Some systems report a folder along with a file in it, though its other files have not changed."""
    return change != Change.modified or not os.path.isdir(name)  # noqa: PTH112


async def _changes(root: Path, stop: asyncio.Event, poll: bool | None) -> AsyncIterator[set[str]]:
    async for burst in awatch(
        root,
        watch_filter=_counts,
        step=_QUIET_MS,
        debounce=500,
        stop_event=stop,
        force_polling=poll,
        ignore_permission_denied=True,
    ):
        inside = (Path(name).relative_to(root) for _, name in burst if Path(name).is_relative_to(root))
        if paths := {path.as_posix() for path in inside if not any(s.startswith(".") for s in path.parts)}:
            yield paths
