"""What is to become of each statement of one model, before any text is changed."""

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
class Draft:
    """One statement."""

    statement: Statement
    texts: list[str]
    """What each of its words is to come to after `%name%` replacement; "" for none."""
    added: list[str] = field(default_factory=list)
    """Words to follow it."""
    disabled: str = ""
    """Why it is to become a comment, in a word: models go on sharing a line only if theirs agree."""

    def point(self, path: str) -> None:
        """Make its first argument name a file, from the folder of the statement's own."""
        self.texts[1] = spelling(self.texts[1], posixpath.dirname(self.statement.source.file), path)


class Revision:
    """The drafts of a description, with all that it includes."""

    def __init__(self, description: Description, report: Report) -> None:
        self.description, self._report = description, report
        self.drafts = [Draft(s, [word.text for word in s.words]) for s in description.statements]
        self.last_lines: list[str] = []
        """For the end of the description's own file."""
        self._by_line: defaultdict[Line, list[tuple[Source, Draft]]] = defaultdict(list)
        for draft in self.drafts:
            for word in draft.statement.words:
                self._by_line[_line(word.source)].append((word.source, draft))

    def at(self, source: Source) -> Draft:
        """The draft that has the word in which a place starts."""
        return next(draft for word, draft in self._by_line[_line(source)] if source.start < word.end)

    def live(self, *actions: str) -> list[Draft]:
        """Those that are still statements, or only those with one of these `Directive.action`s."""
        live = (draft for draft in self.drafts if not draft.disabled)
        return [draft for draft in live if not actions or draft.statement.directive.action in actions]

    def disable(self, draft: Draft, reason: str, message: str = "", kind: Kind = "loss") -> None:
        """Make a comment of a statement. Without a message, another entry of the report accounts for it."""
        if not draft.disabled:
            draft.disabled = reason
            if message:
                self.say(kind, draft.statement.source, f"commented out: {message}")

    def say(self, kind: Kind, source: Source, message: str) -> None:
        """Add to the report, in this model's name."""
        self._report.add(kind, source, message, [self.description.path])


def _line(source: Source) -> Line:
    return source.included_from, source.line
