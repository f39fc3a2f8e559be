"""The errors for data that is damaged, or that a later release stored."""

import contextlib
from collections.abc import Iterator

import msgspec

from sprue.core.errors import SprueError


class MalformedError(SprueError):
    """Data that breaks an invariant. The reader that catches it adds the file's name."""


class NewerFormatError(SprueError):
    """A stored file from a later release, which must be neither read nor written over."""


def refuse_newer(version: int, known: int, name: str) -> None:
    """Raise a `NewerFormatError` if the file `name` has a format version above `known`."""
    if version > known:
        raise NewerFormatError(
            f"{name} has format version {version}, and this Sprue reads up to version {known}",
            "upgrade Sprue",
        )


@contextlib.contextmanager
def damage_in(name: str, hint: str = "bake it again") -> Iterator[None]:
    """Report a broken type or invariant inside the block as damage to the stored file `name`."""
    try:
        yield
    except (MalformedError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise SprueError(f"{name} is damaged: {error}", hint) from error
