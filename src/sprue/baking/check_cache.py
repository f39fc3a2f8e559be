"""Verdicts on disk, so that a check judges only what an edit bears on. Any of it may be lost."""

import contextlib
import time
from collections.abc import Iterator
from functools import cache

import msgspec

from sprue.baking.baker import Baker, CheckKey
from sprue.baking.check_result import CheckResult
from sprue.core.errors import SprueError
from sprue.core.files import cache_dir, write_file
from sprue.core.tree import FolderTree
from sprue.pack.digests import code_digest, digest, file_stamp

_DIGEST_LENGTH = len(digest(""))
_ABSENT = "absent"


class _Record(msgspec.Struct, array_like=True):
    verdicts: list[tuple[CheckKey, CheckResult]]
    stamps: dict[str, str]


@contextlib.contextmanager
def remembering(baker: Baker, tree: FolderTree) -> Iterator[None]:
    """Give the baker of a folder the verdicts of earlier runs that still hold, and keep those it has then."""
    began = time.time()
    place = cache_dir() / "content" / f"{digest(str(tree.root), baker.settings.dialect)}.verdicts"
    # Hints name files that a model does not use, so the whole listing counts.
    basis = digest(
        code_digest(),
        msgspec.json.encode([baker.settings, ascii(tree.paths())]),
    )

    @cache
    def stamp(path: str) -> str:
        return file_stamp(str(tree.root), path, began) if tree.exists(path) else _ABSENT

    with contextlib.suppress(OSError, ValueError):
        data = place.read_bytes()
        if data[:_DIGEST_LENGTH].decode() == digest(basis, body := data[_DIGEST_LENGTH:]):
            record = msgspec.msgpack.decode(body, type=_Record)
            changed = {path for path, old in record.stamps.items() if stamp(path) != old}
            baker.verdicts |= {key: old for key, old in record.verdicts if changed.isdisjoint(old.files)}
    recalled = len(baker.verdicts)
    yield
    if len(baker.verdicts) > recalled:
        kept = [
            (key, new) for key, new in baker.verdicts.items() if _lasts(new) and all(map(stamp, new.files))
        ]
        with contextlib.suppress(SprueError, ValueError):
            body = msgspec.msgpack.encode(_Record(kept, {p: stamp(p) for _, new in kept for p in new.files}))
            write_file(place, digest(basis, body).encode() + body)


def _lasts(verdict: CheckResult) -> bool:
    """A file that could not be read may only have been locked."""
    return all(found.code != "file-unreadable" for found in verdict.faults.values())
