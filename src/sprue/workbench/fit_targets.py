"""The base class of what the Fit tab can place: attachments, an Object's parts, and a Model's mounts."""

from abc import ABC, abstractmethod
from typing import Any

from sprue.core.diagnostics import Source
from sprue.runtime.attachment import Attachment
from sprue.workbench.edits import Edits
from sprue.workbench.panels.excerpts import excerpt
from sprue.workspace.fitting import Fields, Fitting
from sprue.workspace.workspace import Workspace


class Target(ABC):
    """One row of the Fit tab, with the live joints that its fitting moves."""

    key: str
    """What names the target from one preview to the next."""
    name: str
    place: str
    """Where it hangs, in a few words."""
    depth = 0
    rig: int | None = None
    """The number by which the page knows its meshes, if it has any."""
    carrier: Attachment
    """The model, or the attached part, whose bone carries the target."""
    workspace: Workspace

    @property
    @abstractmethod
    def fitting(self) -> Fitting: ...

    @abstractmethod
    def preview(self, fields: Fields) -> None:
        """Show the target as it would be with some fields changed."""

    @abstractmethod
    def details(self, edits: Edits) -> dict[str, Any]:
        """Return its part of the panel. `carriers` has, by rig, what goes before a bone's name in `bones`."""

    def _quoted(self, source: Source) -> dict[str, Any]:
        return {"place": source.in_full, "excerpt": excerpt(self.workspace.tree, source)}
