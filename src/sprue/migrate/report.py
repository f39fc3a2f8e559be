"""Every change and every loss of a migration, as text."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.wording import counted

REPORT_FILE = "migration-report.txt"

Kind = Literal["error", "loss", "warning", "change"]

_HEADINGS: dict[Kind, str] = {
    "error": "Errors: the engine still refuses these. Their places are in the new tree.",
    "loss": "Losses: the old tree asks for these, and the new one does not have them.",
    "warning": "Warnings: these are left as they were, and are worth a look.",
    "change": "Changes: these are written differently, to the same effect.",
}


class Entry(NamedTuple):
    """One line of the report."""

    file: str
    line: int
    message: str


class Report:
    """What several models have in common is said once, with their names."""

    def __init__(self) -> None:
        self.entries: dict[Kind, dict[Entry, set[str]]] = {kind: {} for kind in _HEADINGS}

    def add(self, kind: Kind, where: Source | str, message: str, models: Iterable[str] = ()) -> None:
        """`where` is a place or a path."""
        source = Source(where) if isinstance(where, str) else where
        self.entries[kind].setdefault(Entry(source.file, source.line, message), set()).update(models)

    def add_checked(self, found: Diagnostic) -> None:
        """Add what `check` says of the new tree."""
        kind: Kind = "error" if found.severity == "error" else "warning"
        message = f"{explained(found.message, found.hint)} [{found.code}, in the new tree]"
        self.add(kind, found.source, message, found.models)

    @property
    def tally(self) -> str:
        """How many entries it has of each kind."""
        return ", ".join(counted(len(entries), kind) for kind, entries in self.entries.items())

    def text(self) -> str:
        """One line for each entry, under the heading of its kind."""
        lines = [
            f"Migration report: {self.tally}.",
            "Places are files and lines of the old tree, unless it is said otherwise.",
            "The new tree was checked under Sprue's fonline dialect. The engine itself was not run.",
        ]
        for kind, entries in self.entries.items():
            if entries:
                lines += ["", f"== {_HEADINGS[kind]}", ""]
                lines += [_line(entry, entries[entry]) for entry in sorted(entries)]
        return "\n".join([*lines, ""])


def explained(message: str, hint: str) -> str:
    """A message with its hint, if there is one."""
    return f"{message} ({hint})" if hint else message


def _line(entry: Entry, models: set[str]) -> str:
    names = sorted(model.rpartition("/")[2] for model in models - {entry.file})
    users = f" [for {', '.join(names)}]" if names else ""
    return " ".join(f"{Source(entry.file, entry.line)}: {entry.message}{users}".splitlines())
