"""The Fit tab: which attachment is being placed, and the actions that place it."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta

from sprue.core.errors import SprueError
from sprue.outfit.compose import LinkPath, Part
from sprue.workbench.actions import action
from sprue.workbench.edits import Edits
from sprue.workbench.panels.excerpts import excerpt
from sprue.workbench.viewer import Viewer
from sprue.workspace.fitting import UNMOVED, WORDS, Fields, Fitting, Tool

Axis = Annotated[int, Meta(ge=0, le=2)]


class Fitter:
    """Places an attachment. A drag moves only the preview, and releasing it edits the text."""

    def __init__(self, viewer: Viewer, edits: Edits) -> None:
        self._viewer, self._edits = viewer, edits
        self._path: tuple[str, LinkPath] | None = None
        self._dragged: Fields = {}

    @action
    def choose(self, part: int) -> None:
        parts = self._parts()
        self._path = (self._viewer.state.name, parts[part].path) if 0 < part < len(parts) else None

    @action
    def link(self, bone: str) -> None:
        self._edit(f"Link {bone}", {"Link": bone})

    @action
    def set(self, field: str, value: float) -> None:
        self._edit(f"{field} {value:g}", {field: value})

    @action
    def reset(self) -> None:
        locked = self._require()[1].locked
        self._edit("Reset the placement", {name: UNMOVED[name] for name in UNMOVED if name not in locked})

    @action
    def drag(self, tool: Tool, axis: Axis | None, amount: float) -> None:
        """Preview a drag of a handle. `amount` is the whole drag so far."""
        if self._viewer.state.time is None and self._viewer.preview and self._viewer.preview.is_animated:
            self._viewer.pause(True)
        self._preview(self._require()[1].dragged(tool, axis, amount))

    @action
    def drop(self, keep: bool) -> None:
        """End a drag, and write it into the text if `keep` is set."""
        fields = self._dragged
        self._preview({})
        if keep and fields:
            self._edit(", ".join(f"{name} {value:g}" for name, value in fields.items()), fields)

    def panel(self) -> dict[str, Any]:
        """Return the attachments, with the fields and the source line of the chosen one."""
        parts, chosen = self._parts(), self._chosen()
        attachments = [
            {
                "part": n,
                "name": posixpath.basename(link.child),
                "bone": link.bone,
                "depth": len(part.path) - 1,
            }
            for n, part in enumerate(parts)
            if (link := part.link)
        ]
        if self._viewer.failure:
            note = "Fitting waits until the problems are fixed."
        elif not any(link.child for part in parts for link in part.model.definition.links):
            note = "There is nothing to fit. Open a description that has an Attach line."
        elif not attachments:
            note = "Nothing is attached in this outfit. Choose a layer in the Look tab."
        else:
            note = "" if chosen else "Choose one here, or click it in the viewport."
        return {"attachments": attachments, "note": note, "chosen": chosen and self._details(*chosen)}

    def gizmo(self) -> dict[Tool, Any] | None:
        """Return where each tool's handles stand in this frame."""
        chosen, preview = self._chosen(), self._viewer.preview
        if not (preview and chosen and chosen[1].link.bone):
            return None
        number, fitting = chosen
        bone = preview.top.parts[self._parts()[number].parent or 0].joint(fitting.link.bone).astype(float)
        return {
            tool: {"matrix": fitting.handles(tool, bone, self._dragged).T, "free": fitting.free_axes(tool)}
            for tool in WORDS
        }

    def _details(self, number: int, fitting: Fitting) -> dict[str, Any]:
        parts, tree, source = self._parts(), self._viewer.workspace.tree, fitting.link.source
        others = self._edits.sharers(source.file)
        shared = f"{source.file} is shared: a change here also moves the part on {_listed(others)}."
        return {
            "part": number,
            "parent": parts[number].parent,
            "bone": fitting.link.bone,
            "bones": list(filter(None, parts[parts[number].parent or 0].model.rig.index)),
            "values": fitting.fields | self._dragged,
            "locked": {name: str(fitting.source(name)) for name in sorted(fitting.locked)},
            "place": source.in_full,
            "excerpt": excerpt(tree, source),
            "shared": shared if others else "",
        }

    def _parts(self) -> Sequence[Part]:
        """Return the parts of the open description's outfit, or none while the preview is out of date."""
        preview = self._viewer.preview
        return preview.top.outfit.parts if preview and not (preview.entity or self._viewer.failure) else ()

    def _chosen(self) -> tuple[int, Fitting] | None:
        """Return the chosen attachment's number in the outfit, and its fitting."""
        parts = self._parts()
        for number, part in enumerate(parts):
            if (self._viewer.state.name, part.path) == self._path:
                return number, Fitting(self._viewer.workspace.baker, part, parts[part.parent or 0])
        return None

    def _require(self) -> tuple[int, Fitting]:
        if chosen := self._chosen():
            return chosen
        raise SprueError("no attachment is chosen")

    def _preview(self, fields: Fields) -> None:
        self._dragged = fields
        if (chosen := self._chosen()) and self._viewer.preview:
            number, fitting = chosen
            self._viewer.preview.top.parts[number].preview_link(fitting.transform(fields).matrix)

    def _edit(self, label: str, fields: Mapping[str, float | str]) -> None:
        self._edits.apply(label, self._require()[1].edit(fields))


def _listed(paths: list[str]) -> str:
    return ", ".join(paths) if len(paths) <= 3 else f"{len(paths)} other models"
