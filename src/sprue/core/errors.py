"""The exceptions that stand for every expected failure."""

from collections.abc import Iterable
from typing import Self

from sprue.core.diagnostics import Diagnostic
from sprue.core.printable import printable


class SprueError(Exception):
    """An expected failure. The message names the file or value and the cause; the hint gives the fix."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return printable(f"{self.message} ({self.hint})" if self.hint else self.message)


class UsageError(SprueError):
    """A wrong call, as opposed to faulty content. Commands exit with status 2."""


class LimitError(SprueError):
    """Content that is past one of the limits in `sprue.core.limits`."""


class MissingLibraryError(SprueError):
    """A feature whose library is not installed, because it has no wheel for this system."""

    @classmethod
    def of(cls, feature: str, library: str, extra: str) -> Self:
        """Return the error that says how to get a library. `extra` is its extra in `pyproject.toml`."""
        return cls(
            f"{feature} needs {library}, which is not installed",
            f'run pip install "sprue[{extra}]", which needs a C compiler where {library} has no wheel; '
            "or install Sprue under Python 3.13",
        )


class ContentError(SprueError):
    """Content that has errors, with the diagnostic of each."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("\n".join(map(str, self.diagnostics)))
        self.args = (self.diagnostics,)  # so that it crosses a process boundary

    def __str__(self) -> str:
        return self.message  # a printable line for each diagnostic
