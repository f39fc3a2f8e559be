"""The error for work that does not fit in memory."""

import contextlib
import traceback
from collections.abc import Iterator

from sprue.core.errors import LimitError


class OutOfMemoryError(LimitError, MemoryError):
    """A call that needed more memory than the process could get."""


@contextlib.contextmanager
def memory_to(task: str, hint: str) -> Iterator[None]:
    """Raise a `MemoryError` inside the block as an `OutOfMemoryError`. `task` starts with a verb."""
    try:
        yield
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)  # or the failed work's arrays would live as long as it
        raise OutOfMemoryError(f"there is not enough memory to {task}", hint) from error
