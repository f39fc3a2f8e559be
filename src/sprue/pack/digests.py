"""Names for content: of bytes, of files, and of Sprue's own code."""

import contextlib
import hashlib
import os
import time
from functools import cache
from pathlib import Path

from sprue.core.errors import SprueError
from sprue.core.files import cache_dir
from sprue.core.tree import FolderTree, Tree
from sprue.pack.container import Buffer

_LONGEST_LOG = 8 << 20


def digest(*parts: Buffer | str) -> str:
    """128 bits of SHA-256 as hex. For one part, that is the start of what `sha256sum` prints."""
    data = [part.encode(errors="surrogatepass") if isinstance(part, str) else part for part in parts]
    whole = data[0] if len(data) == 1 else b"".join(hashlib.sha256(part).digest() for part in data)
    return hashlib.sha256(whole).hexdigest()[:32]


@cache
def code_digest(package: Path = Path(__file__).parents[1]) -> str:
    """A digest of every Python and Lua file of Sprue, whichever line ends Git has given them."""
    sources = sorted(
        os.path.join(folder, name)  # noqa: PTH118 (building a Path costs more than reading the file)
        for folder, _, names in os.walk(package)
        for name in names
        if name.endswith((".py", ".lua"))
    )
    hasher = hashlib.sha256()
    for source in sources:
        with open(source, "rb") as file:  # noqa: PTH123
            hasher.update(file.read().replace(b"\r\n", b"\n"))
    return hasher.hexdigest()[:32]


class FileDigests:
    """The digests of a tree's files. Like Git, it rereads only those whose size or timestamps differ."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        # Any other kind of tree may serve bytes that are not the ones on disk.
        self._root = str(tree.root) if type(tree) is FolderTree else ""
        self._log = cache_dir() / "content" / f"{digest(self._root)}.digests"
        self._known: dict[str, str] = {}
        self._new: list[str] = []
        if self._root:
            with contextlib.suppress(OSError):
                lines = self._log.read_bytes().decode("latin-1").split("\n")
                self._known = {line[:32]: line[32:] for line in lines if len(line) == 64}

    def of(self, path: str) -> str:
        """The digest of a file; "" if it is missing or cannot be read."""
        if not self._tree.exists(path):
            return ""
        stamp = self._stamp(path)
        if stamp in self._known:
            return self._known[stamp]
        try:
            found = digest(self._tree.read(path))
        except SprueError:
            return ""
        if stamp and stamp == self._stamp(path):
            self._known[stamp] = found
            self._new.append(f"{stamp}{found}\n")
        return found

    def save(self) -> None:
        """Keep what was learnt for the next run, if the cache can be written to."""
        lines, self._new = self._new, []
        if lines:
            with contextlib.suppress(OSError):
                self._log.parent.mkdir(parents=True, exist_ok=True)
                with self._log.open("ab") as log:
                    if log.tell() > _LONGEST_LOG:
                        log.truncate(0)
                    log.write("".join(lines).encode())

    def _stamp(self, path: str) -> str:
        return file_stamp(self._root, path, time.time()) if self._root else ""


def file_stamp(root: str, path: str, now: float) -> str:
    """Names a file's state; "" if it is so fresh that a change after `now` might not show in its times."""
    try:
        status = os.stat(f"{root}/{path}")  # noqa: PTH116 (building a Path costs more than the call)
    except OSError:
        return ""
    tick = 0.05 if status.st_mtime_ns % 10**9 else 2.0
    if now - max(status.st_mtime, status.st_ctime) < tick:
        return ""
    return digest(f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}")
