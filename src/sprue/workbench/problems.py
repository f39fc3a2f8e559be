"""The problems panel, which lists the faults of what is open, or of the whole tree."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from sprue.core.diagnostics import Diagnostic, Severity, Source
from sprue.core.errors import ContentError, SprueError
from sprue.workbench.panels.excerpts import excerpt
from sprue.workbench.textures import Textures
from sprue.workbench.viewer import Viewer

_MOST_ROWS = 200


class Problems:
    """Checks what is open. That reads all that it can wear, so it is done after the picture is sent."""

    def __init__(self, viewer: Viewer, textures: Textures) -> None:
        self._viewer, self._workspace, self._textures = viewer, viewer.workspace, textures
        self._found: list[Diagnostic] = []
        self._scope = ""
        self._checked: tuple[object, ...] = ()

    @property
    def is_due(self) -> bool:
        """Whether what is open, or any file, has changed since the last `check`."""
        return self._checked != self._state()

    def check(self) -> None:
        """Find the faults of what is open, if they are out of date."""
        if self.is_due:
            workspace, state = self._workspace, self._viewer.state
            self.show([], state.name)
            with suppress(SprueError):  # then it cannot be shown either, and the viewer says why
                if state.kind == "model":
                    self._found = workspace.baker.diagnostics(state.name)
                elif declared := state.declaration(workspace.registry):
                    self._found = workspace.faults(declared)

    def show(self, found: list[Diagnostic], scope: str) -> None:
        """List these diagnostics until the next change."""
        self._found, self._scope, self._checked = found, scope, self._state()

    def panel(self) -> dict[str, Any]:
        """Return the counts and the rows of the panel, errors first."""
        found = sorted(dict.fromkeys(self._all()), key=lambda diagnostic: diagnostic.severity != "error")
        errors = sum(diagnostic.severity == "error" for diagnostic in found)
        return {
            "scope": self._scope,
            "errors": errors,
            "warnings": len(found) - errors,
            "items": [self._row(diagnostic) for diagnostic in found[:_MOST_ROWS]],
            "left_out": max(0, len(found) - _MOST_ROWS),
        }

    def _state(self) -> tuple[object, ...]:
        return self._workspace.generation, self._viewer.state.kind, self._viewer.state.name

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
                "excerpt": excerpt(self._workspace.tree, diagnostic.source),
            }

        return self._workspace.keep(diagnostic, make)


def _of(errors: Iterable[SprueError], severity: Severity) -> Iterator[Diagnostic]:
    for error in errors:
        if isinstance(error, ContentError):
            yield from error.diagnostics
        else:
            yield Diagnostic(severity, "", Source(""), error.message, error.hint)
