"""The problems panel: what is wrong with the subject, or with the whole tree."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from sprue.core.diagnostics import Diagnostic, Severity, Source
from sprue.core.errors import ContentError, SprueError
from sprue.fo3d import is_description
from sprue.workbench.panels.excerpts import excerpt, place
from sprue.workbench.scene_encoder import Textures
from sprue.workbench.view_state import ViewState
from sprue.workbench.viewer import Viewer
from sprue.workspace.workspace import Workspace

_MOST_ROWS = 200


class Problems:
    """Judging a subject reads all that it could ever wear, so that waits until its picture has gone out."""

    def __init__(self, viewer: Viewer, textures: Textures) -> None:
        self._viewer, self._workspace, self._textures = viewer, viewer.workspace, textures
        self._found: list[Diagnostic] = []
        self._scope = ""
        self._judged: tuple[object, ...] = ()

    @property
    def is_due(self) -> bool:
        """Whether the subject or a file has changed since `judge`."""
        return self._judged != self._state()

    def judge(self) -> None:
        """Find the faults of the subject."""
        if self.is_due:
            self.take([], self._viewer.look.name)
            with suppress(SprueError):  # then it cannot be shown either, and the viewer says why
                self._found = _diagnostics(self._workspace, self._viewer.look)

    def take(self, found: list[Diagnostic], scope: str) -> None:
        """Show these until the next change."""
        self._found, self._scope, self._judged = found, scope, self._state()

    def panel(self) -> dict[str, Any]:
        """Errors first."""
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
        return self._workspace.generation, self._viewer.look.kind, self._viewer.look.name

    def _all(self) -> Iterator[Diagnostic]:
        workspace, viewer = self._workspace, self._viewer
        yield from self._found
        told = {(diagnostic.source, diagnostic.message) for diagnostic in self._found}
        stopping = filter(None, (workspace.settings_error, viewer.failure, *self._textures.failures.values()))
        for diagnostic in (
            *_of(stopping, "error"),
            *_of(viewer.unmet, "warning"),
            *workspace.registry.file_faults,
        ):
            if (diagnostic.source, diagnostic.message) not in told:
                yield diagnostic

    def _row(self, diagnostic: Diagnostic) -> dict[str, Any]:
        def make() -> dict[str, Any]:
            return {
                **{name: getattr(diagnostic, name) for name in ("severity", "code", "message", "hint")},
                "place": place(diagnostic.source),
                "excerpt": excerpt(self._workspace.tree, diagnostic.source),
            }

        return self._workspace.keep(diagnostic, make)


def _diagnostics(workspace: Workspace, look: ViewState) -> list[Diagnostic]:
    if look.kind == "model":
        return workspace.baker.diagnostics(look.name)
    registry = workspace.registry
    if look.kind == "type" and look.name in registry.models:
        models, faults = [registry.models[look.name]], registry.faults(registry.models[look.name])
    elif look.name in registry.objects:
        declared = registry.objects[look.name]
        models, faults = [part.model for part in declared.parts.values()], registry.faults(declared)
    else:
        return []
    meshes = {mesh.path for model in models for mesh in model.meshes}
    described = [path for path in sorted(meshes) if is_description(path) and workspace.tree.exists(path)]
    return [*registry.graded(faults), *workspace.baker.diagnostics(*described)]


def _of(errors: Iterable[SprueError], severity: Severity) -> Iterator[Diagnostic]:
    for error in errors:
        if isinstance(error, ContentError):
            yield from error.diagnostics
        else:
            yield Diagnostic(severity, "", Source(""), error.message, error.hint)
