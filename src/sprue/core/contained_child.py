"""The child's half of `contained`. It imports only the standard library, so that a child starts quickly.

Requests come on stdin and answers go to stdout. Each is preceded by its size.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from typing import NoReturn

SIZE_BYTES = 8


def size_of(message: bytes) -> bytes:
    """Return the bytes that precede a request or an answer."""
    return len(message).to_bytes(SIZE_BYTES, "little")


def serve(answer: Callable[[bytes], bytes], most_memory: int) -> NoReturn:
    """Answer each request, then leave without cleaning up. Memory is capped where the system allows."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
    while size := sys.stdin.buffer.read(SIZE_BYTES):
        message = answer(sys.stdin.buffer.read(int.from_bytes(size, "little")))
        sys.stdout.buffer.writelines([size_of(message), message])
        sys.stdout.buffer.flush()
    os._exit(0)
