"""Plans the changes to each statement of one model, before any text is edited."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, field

from sprue.core.diagnostics import Source
from sprue.fo3d import Description, Statement
from sprue.migrate.new_tree import spelling
from sprue.migrate.report import Kind, Report

Line = tuple[Source | None, int]
"""The `Include` that led to a file, and a line of that file."""


@dataclass
class Rewrite:
    """The planned changes to one statement."""

    statement: Statement
    texts: list[str]
    """What each word is to be after `%name%` replacement. "" removes the word."""
    added: list[str] = field(default_factory=list)
    """Words to add after the statement."""
    leading: list[str] = field(default_factory=list)
    """Words to add before the statement."""
    disabled: str = ""
    """Why it becomes a comment, or "". It is brief, since models share a line only if their reasons agree."""

    def point_at(self, path: str) -> None:
        """Make the first argument name the file at `path`, relative to the file that has the statement."""
        self.texts[1] = spelling(self.texts[1], posixpath.dirname(self.statement.source.file), path)


class Revision:
    """The rewrites for every statement of a description, and of all that it includes."""

    def __init__(self, description: Description, report: Report) -> None:
        self.description, self._report = description, report
        self.rewrites = [Rewrite(s, [word.text for word in s.words]) for s in description.statements]
        self.last_lines: list[str] = []
        """Lines to add at the end of the description's own file."""
        self._by_line: defaultdict[Line, list[tuple[Source, Rewrite]]] = defaultdict(list)
        for rewrite in self.rewrites:
            for word in rewrite.statement.words:
                self._by_line[_line(word.source)].append((word.source, rewrite))

    def at(self, source: Source) -> Rewrite:
        """Return the rewrite of the statement that has the word in which `source` starts."""
        return next(rewrite for word, rewrite in self._by_line[_line(source)] if source.start < word.end)

    def live(self, *actions: str) -> list[Rewrite]:
        """Return the rewrites that are not disabled, or only those with one of these `Directive.action`s."""
        live = (rewrite for rewrite in self.rewrites if not rewrite.disabled)
        return [rewrite for rewrite in live if not actions or rewrite.statement.directive.action in actions]

    def disable(self, rewrite: Rewrite, reason: str, message: str = "", kind: Kind = "loss") -> None:
        """Turn a statement into a comment. Give no `message` if another line of the report explains it."""
        if not rewrite.disabled:
            rewrite.disabled = reason
            if message:
                self.say(kind, rewrite.statement.source, f"commented out: {message}")

    def say(self, kind: Kind, source: Source, message: str) -> None:
        """Add a line to the report, for this model."""
        self._report.add(kind, source, message, [self.description.path])


def _line(source: Source) -> Line:
    return source.included_from, source.line
