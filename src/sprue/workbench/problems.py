"""The problems panel, which lists the faults of what is open, or of the whole tree."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from sprue.core.diagnostics import Diagnostic, Severity, Source
from sprue.core.errors import ContentError, SprueError
from sprue.core.excerpts import with_excerpts
from sprue.core.rules import RULES
from sprue.workbench.actions import action
from sprue.workbench.new_faults import NewFaults
from sprue.workbench.panels.excerpts import excerpt
from sprue.workbench.textures import Textures
from sprue.workbench.view_state import ViewState
from sprue.workbench.viewer import Viewer
from sprue.workspace.lua_faults import faults_around
from sprue.workspace.saving import conflicts
from sprue.workspace.workspace import Workspace

_FEW = 5
"""Up to this many old faults are listed one by one. More are grouped by their code."""
_PAGE = 50
"""How many rows of a group are sent at first, and with each `more`."""
_NEW = "new"


class Problems:
    """Checks what is open. That reads all that it can wear, so it is done after the picture is sent."""

    def __init__(self, viewer: Viewer, textures: Textures) -> None:
        self._viewer, self._workspace, self._textures = viewer, viewer.workspace, textures
        self._found: list[Diagnostic] = []
        self._scope = ""
        self._checked: tuple[object, ...] = ()
        self._drafts, self._was_edited = self._workspace.tree.drafts, False
        self._news: dict[str, NewFaults] = {}
        self._rows: dict[str, int] = {}
        """How many rows the user has asked to see of each group."""

    @property
    def is_due(self) -> bool:
        """Whether what is open, or any file, has changed since the last `check`."""
        return self._checked != self._state()

    def check(self) -> None:
        """Find the faults of what is open, if they are out of date."""
        if self.is_due:
            state, drafts = self._viewer.state, self._workspace.tree.drafts
            self._drafts, self._was_edited = drafts, drafts != self._drafts
            self.show([], state.name)  # so that a check that crashes is not tried for ever
            self._found = _faults(self._workspace, state)
            self._found += list(self._hidden_by_drafts(state))

    def show(self, found: list[Diagnostic], scope: str) -> None:
        """List these diagnostics until the next change."""
        self._found, self._scope, self._checked = found, scope, self._state()

    @action
    def fold(self, group: str, is_open: bool) -> None:
        """Show or hide the rows of a group."""
        self._rows[group] = _PAGE * is_open

    @action
    def more(self, group: str) -> None:
        """Show more rows of a group."""
        self._rows[group] = self._rows.get(group, _PAGE) + _PAGE

    def panel(self) -> dict[str, Any]:
        """Return the counts, the groups and their rows: new faults, then errors, then warnings."""
        found = sorted(dict.fromkeys(self._all()), key=lambda diagnostic: diagnostic.severity != "error")
        news = self._news.setdefault(self._scope, NewFaults())
        new, old = news.split(found, self._was_edited)
        groups = {_NEW: new} if new else {}
        for diagnostic in old:
            key = f"{diagnostic.severity} {diagnostic.code}" if len(old) > _FEW else ""
            groups.setdefault(key, []).append(diagnostic)
        shown = {key: self._rows.get(key, _PAGE * _starts_open(key, each)) for key, each in groups.items()}
        errors = sum(diagnostic.severity == "error" for diagnostic in found)
        return {
            "scope": self._scope,
            "errors": errors,
            "warnings": len(found) - errors,
            "new": len(new),
            "arrivals": sum(each.arrivals for each in self._news.values()),
            "groups": [_heading(key, each) for key, each in groups.items()],
            "items": [
                self._row(d) | {"group": key} for key, each in groups.items() for d in each[: shown[key]]
            ],
        }

    def _state(self) -> tuple[object, ...]:
        return self._workspace.generation, self._viewer.state.kind, self._viewer.state.name

    def _hidden_by_drafts(self, state: ViewState) -> Iterator[Diagnostic]:
        """Yield a warning for each draft that cannot be merged, and the faults of its file on disk."""
        drafts = self._workspace.tree.drafts
        if not (clashing := conflicts(self._workspace.tree, drafts)):
            return
        for path, message in clashing.items():
            hint = "the view shows this tab's version; Save asks which to keep"
            yield Diagnostic("warning", "", Source(path), message, hint)
        on_disk = Workspace(self._workspace.project, {p: d for p, d in drafts.items() if p not in clashing})
        told = {fault.message for fault in self._found}
        stopping = _of(filter(None, [on_disk.settings_error]), "error")
        faults = [*_faults(on_disk, state), *on_disk.registry.file_faults, *stopping]
        for fault in with_excerpts([f for f in faults if f.message not in told], on_disk.tree.read):
            yield replace(fault, message=f"On disk: {fault.message}")

    def _all(self) -> Iterator[Diagnostic]:
        workspace, viewer = self._workspace, self._viewer
        undrawn = {error.message: (error, severity) for error, severity in self._textures.failures.values()}
        for diagnostic in self._found:  # `check` only warns of a placeholder, but here it spoils the picture
            _, severity = undrawn.pop(diagnostic.message, (None, None))
            yield replace(diagnostic, severity="error") if severity == "error" else diagnostic
        told = {(diagnostic.source, diagnostic.message) for diagnostic in self._found}
        stopping = filter(None, (workspace.settings_error, viewer.failure))
        for diagnostic in (
            *_of(stopping, "error"),
            *_of(viewer.unmet, "warning"),
            *workspace.registry.file_faults,
        ):
            if (diagnostic.source, diagnostic.message) not in told:
                yield diagnostic
        for error, severity in undrawn.values():
            yield from _of([error], severity)

    def _row(self, diagnostic: Diagnostic) -> dict[str, Any]:
        def make() -> dict[str, Any]:
            return {
                **{name: getattr(diagnostic, name) for name in ("severity", "code", "message", "hint")},
                "place": diagnostic.source.in_full,
                "excerpt": excerpt(self._workspace.tree, diagnostic.source, diagnostic.excerpt),
            }

        return self._workspace.keep(diagnostic, make)


def _faults(workspace: Workspace, state: ViewState) -> list[Diagnostic]:
    """Return the faults of a subject. If it cannot even be checked, the viewer says why."""
    with suppress(SprueError):
        if state.kind == "model":
            return list(workspace.baker.diagnostics(state.name))
        if declared := state.declaration(workspace.registry):
            return faults_around(workspace, declared)
    return []


def _starts_open(key: str, faults: list[Diagnostic]) -> bool:
    return key in (_NEW, "") or faults[0].severity == "error"


def _heading(key: str, faults: list[Diagnostic]) -> dict[str, Any]:
    severity, code = faults[0].severity, faults[0].code
    titles = {_NEW: "New since this was opened", "": ""}
    title = titles.get(key, RULES[code].summary.replace("`", "") if code in RULES else "Other faults")
    return {"key": key, "title": title, "severity": severity, "count": len(faults)}


def _of(errors: Iterable[SprueError], severity: Severity) -> Iterator[Diagnostic]:
    for error in errors:
        if isinstance(error, ContentError):
            yield from error.diagnostics
        else:
            yield Diagnostic(severity, "", Source(""), error.message, error.hint)
