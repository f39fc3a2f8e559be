"""The report of a migration: every error, loss, warning and change."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from sprue.core.diagnostics import Diagnostic, Finding, Source
from sprue.core.errors import SprueError
from sprue.core.wording import counted

REPORT_FILE = "migration-report.txt"

Kind = Literal["error", "loss", "warning", "change"]

_HEADINGS: dict[Kind, str] = {
    "error": "Errors: the engine still refuses these. Their places are in the new tree.",
    "loss": "Losses: the old tree asks for these, and the new one does not have them.",
    "warning": "Warnings: these are left as they were, and are worth a look.",
    "change": "Changes: these are written differently, to the same effect.",
}


class ReportLine(NamedTuple):
    """One line of the report."""

    file: str
    line: int
    message: str


class Report:
    """Collects the lines of the report. A line that several models share appears once, with their names."""

    def __init__(self) -> None:
        self.entries: dict[Kind, dict[ReportLine, set[str]]] = {kind: {} for kind in _HEADINGS}

    def add(self, kind: Kind, where: Source | str, message: str, models: Iterable[str] = ()) -> None:
        """Add a line for the `models` concerned. `where` is a place in a file, or a whole file's path."""
        source = Source(where) if isinstance(where, str) else where
        self.entries[kind].setdefault(ReportLine(source.file, source.line, message), set()).update(models)

    def add_checked(self, found: Diagnostic) -> None:
        """Add a diagnostic from the check of the new tree."""
        kind: Kind = "error" if found.severity == "error" else "warning"
        message = f"{explained(found)} [{found.code}, in the new tree]"
        self.add(kind, found.source, message, found.models)

    @property
    def tally(self) -> str:
        """The number of lines of each kind, as a phrase."""
        return ", ".join(counted(len(entries), kind) for kind, entries in self.entries.items())

    def text(self) -> str:
        """Return the report, with each line under the heading of its kind."""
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

    def encode(self) -> bytes:
        """Return the bytes of the report's file."""
        return self.text().encode(errors="backslashreplace")


def explained(fault: SprueError | Finding | Diagnostic) -> str:
    """Return a fault's message, followed by its hint in brackets if it has one."""
    return f"{fault.message} ({fault.hint})" if fault.hint else fault.message


def _line(entry: ReportLine, models: set[str]) -> str:
    names = sorted(model.rpartition("/")[2] for model in models - {entry.file})
    users = f" [for {', '.join(names)}]" if names else ""
    return " ".join(f"{Source(entry.file, entry.line)}: {entry.message}{users}".splitlines())
