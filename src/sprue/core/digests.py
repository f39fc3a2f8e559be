"""Digests of bytes, of a file's timestamps, and of Sprue's own code."""

import hashlib
import os
from functools import cache
from pathlib import Path


def digest(*parts: bytes | memoryview | str) -> str:
    """Return 128 bits of SHA-256 as hex. For one part, that is the start of what `sha256sum` prints."""
    data = [part.encode(errors="surrogatepass") if isinstance(part, str) else part for part in parts]
    whole = data[0] if len(data) == 1 else b"".join(hashlib.sha256(part).digest() for part in data)
    return hashlib.sha256(whole).hexdigest()[:32]


@cache
def code_digest(package: Path = Path(__file__).parents[1]) -> str:
    """Return a digest of every source file of Sprue, whichever line ends Git has given them."""
    sources = sorted(
        os.path.join(folder, name)  # noqa: PTH118 (building a Path costs more than reading the file)
        for folder, _, names in os.walk(package)
        for name in names
        if name.endswith((".py", ".pyi", ".lua", ".wgsl"))
    )
    hasher = hashlib.sha256()
    for source in sources:
        with open(source, "rb") as file:  # noqa: PTH123
            hasher.update(file.read().replace(b"\r\n", b"\n"))
    return hasher.hexdigest()[:32]


def file_stamp(root: Path, path: str, now: float) -> str:
    """Return a file's size, times and inode, or "" if a change after `now` might not show in them."""
    try:
        status = os.stat(f"{root}/{path}")  # noqa: PTH116 (building a Path costs more than the call)
    except OSError:
        return ""
    tick = 0.05 if status.st_mtime_ns % 10**9 else 2.0
    if now - max(status.st_mtime, status.st_ctime) < tick:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
