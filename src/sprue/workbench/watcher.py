"""Notices files that are saved under the root."""

import asyncio
import os
from collections.abc import AsyncIterator
from pathlib import Path

from watchfiles import Change, awatch

_QUIET_MS = 10
"""How long the disk must be quiet before changes count. It outlasts an editor's write and rename."""


async def changes(root: Path, stop: asyncio.Event) -> AsyncIterator[set[str]]:
    """Yield the resource paths of each burst of changes. Dot files are not resources, and are left out."""
    try:
        async for paths in _changes(root, stop, poll=None):
            yield paths
    except (OSError, RuntimeError):  # the system has no more watches to give, or the disk takes none
        async for paths in _changes(root, stop, poll=True):
            yield paths


def _counts(change: Change, name: str) -> bool:
    """Ignore a modified folder, which some systems report along with the file in it that changed."""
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
