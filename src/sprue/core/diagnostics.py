"""Diagnostics: what is wrong with content, and where."""

from typing import Literal, NamedTuple

import msgspec

from sprue.core.printable import printable

Severity = Literal["error", "warning", "off"]


class Source(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A place in a file of the tree."""

    file: str
    """The resource path."""
    line: int = 0
    """The line, from 1. It is 0 for the whole file."""
    column: int = 0
    """The column in characters, from 1. It is 0 for the whole line."""
    start: int = 0
    """With `end`, the byte span in the file as it lies on disk, before any `%name%` replacement."""
    end: int = 0
    included_from: "Source | None" = None
    """The `Include` that led to this file, which may itself lie in an included file."""

    def __str__(self) -> str:
        return ":".join([self.file, *(str(number) for number in (self.line, self.column) if number)])

    @property
    def chain(self) -> tuple["Source", ...]:
        """The includes that led here, innermost first."""
        return (self.included_from, *self.included_from.chain) if self.included_from else ()

    @property
    def in_full(self) -> str:
        """The place as text, with the includes that led to it."""
        return ", included from ".join([str(self), *(f"{step.file}:{step.line}" for step in self.chain)])


class Finding(NamedTuple):
    """A fault as a rule reports it, before the rule table gives it a severity."""

    source: Source
    message: str
    hint: str = ""


class Excerpt(msgspec.Struct, frozen=True, array_like=True):
    """A line of a file, split into the marked text and what comes before and after it."""

    before: str
    marked: str
    after: str


class Diagnostic(msgspec.Struct, frozen=True):
    """One fault, reported once however many models it touches."""

    severity: Severity
    code: str
    """A key of the rule table: stable, and in kebab case."""
    source: Source
    message: str
    hint: str = ""
    models: tuple[str, ...] = ()
    """The descriptions that have this fault."""
    excerpt: Excerpt | None = None
    """The line of the fault, once `with_excerpts` has fetched it."""

    @property
    def file(self) -> str:
        """The resource path of the file that has the fault."""
        return self.source.file

    @property
    def line(self) -> int:
        """The line, from 1. It is 0 for a fault of the whole file."""
        return self.source.line

    @property
    def column(self) -> int:
        """The column, from 1. It is 0 for a fault of the whole line."""
        return self.source.column

    @property
    def included_from(self) -> tuple[Source, ...]:
        """The `Include` lines that led to the file, innermost first."""
        return self.source.chain

    def __str__(self) -> str:
        hint = f" ({self.hint})" if self.hint else ""
        return printable(f"{self.source}: {self.severity}[{self.code}]: {self.message}{hint}")
