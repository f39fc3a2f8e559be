"""Finds the work that a migration would lose in its output folder, before anything is written."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from sprue.core.digests import digest
from sprue.core.errors import SprueError
from sprue.core.files import read_file
from sprue.core.output_folder import OutputFolder
from sprue.core.wording import abridged, counted
from sprue.migrate.report import REPORT_FILE

Files = Mapping[str, Callable[[], bytes]]
"""By path, a function that makes the bytes of each file to write."""

_MOST_NAMES = 40
_LEAST_PAUSE = 0.02
"""Seconds, and more than a tick of the clock that stamps files."""


def origin(source: Path, output: Path) -> list[str]:
    """Return digests of where a source is, absolute and seen from `output`. Either may be moved or copied."""
    places = [source.resolve().as_posix()]
    with contextlib.suppress(ValueError):  # they are on two drives
        places.append(Path(os.path.relpath(source.resolve(), output.resolve())).as_posix())
    return [*map(digest, places)]


def refuse_losses(folder: OutputFolder, source: Path, files: Files) -> None:
    """Raise a `SprueError` that names each file which would be lost, if `files` replaced the folder's own."""
    lost: dict[str, list[str]] = {}
    for name, reason in sorted(_at_risk(folder, source, files)):
        if not _would_stay(folder.root / name, files.get(name)):
            lost.setdefault(reason, []).append(name)
    if lost:
        count = counted(sum(map(len, lost.values())), "file")
        reasons = "; ".join(f"{reason}: {abridged(names, _MOST_NAMES)}" for reason, names in lost.items())
        raise SprueError(
            f"migrating into {folder.root} would overwrite or delete {count} there, {reasons}",
            "choose another folder, move those files away, or give `force` to lose them",
        )


def _at_risk(folder: OutputFolder, source: Path, files: Files) -> Iterator[tuple[str, str]]:
    """Yield each file that a migration must not change, with the reason."""
    same_source = not set(folder.origin).isdisjoint(origin(source, folder.root))
    untouched = _is_untouched_in_place(folder)
    for name in folder.names:
        edited = folder.is_edited(name)
        if edited:
            yield name, "edited since the last migration"
        elif edited is None and not untouched:
            yield name, "perhaps edited, since the last migration recorded no digests"
        elif same_source or name == REPORT_FILE:
            continue
        elif folder.origin:
            yield name, "migrated from another source, or from this one before it moved"
        elif name not in files:
            yield name, "perhaps of another source, since the last migration recorded none"
    # On a disk that ignores letter case, one of the folder's own files also answers to other spellings.
    spellings = {name.casefold() for name in folder.names}
    for name in files.keys() - folder.names:
        if name in folder.others or (name.casefold() not in spellings and (folder.root / name).exists()):
            yield name, "not written by `sprue migrate`"


def _is_untouched_in_place(folder: OutputFolder) -> bool:
    """Return whether the timestamps are those that a migration leaves: files, a pause, report and ledger.

    No editor can set back the time of an inode's last change, which Windows does not keep. A copy may keep
    the files' order, but not the pause in which the tree was checked.
    """
    try:
        report, ledger = (folder.root / REPORT_FILE).stat(), folder.ledger.stat()
        files = [(folder.root / name).lstat().st_ctime for name in folder.names - {REPORT_FILE}]
    except OSError:
        return False
    pause, step = report.st_mtime - max(files, default=0), ledger.st_mtime - report.st_ctime
    return os.name == "posix" and step >= 0 and pause > _LEAST_PAUSE + 10 * step


def _would_stay(path: Path, make: Callable[[], bytes] | None) -> bool:
    """Return whether a file holds the very bytes that would be written over it."""
    try:
        return make is not None and make() == read_file(path)
    except SprueError:
        return False
