"""The Fit tab: which attachment is being placed, and the actions that place it."""

import posixpath
from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta

from sprue.core.errors import SprueError
from sprue.outfit.compose import LinkPath
from sprue.workbench.actions import action
from sprue.workbench.edits import Edits
from sprue.workbench.panels.excerpts import excerpt, place
from sprue.workbench.preview import Member
from sprue.workbench.viewer import Viewer
from sprue.workspace.fitting import UNMOVED, WORDS, Fields, Fitting, Tool

Axis = Annotated[int, Meta(ge=0, le=2)]


class Fitter:
    """A drag moves only the part on show. Letting go edits the text, and the model is made from that."""

    def __init__(self, viewer: Viewer, edits: Edits) -> None:
        self._viewer, self._edits = viewer, edits
        self._path: tuple[str, LinkPath] | None = None
        self._dragged: Fields = {}

    @action
    def choose(self, part: int) -> None:
        members = self._members()
        self._path = (self._viewer.look.name, members[part].part.path) if 0 < part < len(members) else None

    @action
    def link(self, bone: str) -> None:
        self._edit(f"Link {bone}", {"Link": bone})

    @action
    def set(self, field: str, value: float) -> None:
        self._edit(f"{field} {value:g}", {field: value})

    @action
    def reset(self) -> None:
        locked = self._require()[1].locked
        self._edit(
            "Reset the placement", {name: value for name, value in UNMOVED.items() if name not in locked}
        )

    @action
    def drag(self, tool: Tool, axis: Axis | None, amount: float) -> None:
        """`amount` is the whole drag so far."""
        if self._viewer.look.time is None and self._viewer.preview and self._viewer.preview.is_animated:
            self._viewer.pause(True)
        self._preview(self._require()[1].dragged(tool, axis, amount))

    @action
    def drop(self, keep: bool) -> None:
        """End a drag."""
        fields = self._dragged
        self._preview({})
        if keep and fields:
            self._edit(", ".join(f"{name} {value:g}" for name, value in fields.items()), fields)

    def panel(self) -> dict[str, Any]:
        """The attachments, and the fields and the line of the chosen one."""
        members, chosen = self._members(), self._chosen()
        attachments = [
            {
                "part": number,
                "name": posixpath.basename(link.child),
                "bone": link.bone,
                "depth": len(path) - 1,
            }
            for number, (path, link) in enumerate((member.part.path, member.part.link) for member in members)
            if link
        ]
        if self._viewer.failure:
            note = "Fitting waits until the problems are fixed."
        elif not any(link.child for member in members for link in member.part.model.definition.links):
            note = "There is nothing to fit. Open a description that has an Attach line."
        elif not attachments:
            note = "Nothing is attached in this look. Choose a layer in the Look tab."
        else:
            note = "" if chosen else "Choose one here, or click it in the viewport."
        return {"attachments": attachments, "note": note, "chosen": chosen and self._details(*chosen)}

    def gizmo(self) -> dict[Tool, Any] | None:
        """For each tool, where its handles stand in this frame."""
        chosen = self._chosen()
        if not chosen or not chosen[1].link.bone or not chosen[0].attachment.parent:
            return None
        fitting = chosen[1]
        bone = chosen[0].attachment.parent.joint(fitting.link.bone).astype(float)
        return {
            tool: {"matrix": fitting.handles(tool, bone, self._dragged).T, "free": fitting.free_axes(tool)}
            for tool in WORDS
        }

    def _details(self, member: Member, fitting: Fitting) -> dict[str, Any]:
        members, tree, source = self._members(), self._viewer.workspace.tree, fitting.link.source
        others = self._edits.sharers(source.file)
        shared = f"{source.file} is shared: a change here also moves the part on {_listed(others)}."
        return {
            "part": members.index(member),
            "parent": member.parent,
            "bone": fitting.link.bone,
            "bones": list(filter(None, members[member.parent or 0].attachment.model.rig.index)),
            "values": fitting.fields | self._dragged,
            "locked": {name: str(fitting.source(name)) for name in sorted(fitting.locked)},
            "place": place(source),
            "excerpt": excerpt(tree, source),
            "shared": shared if others else "",
        }

    def _members(self) -> list[Member]:
        """None while the preview is older than the text."""
        viewer = self._viewer
        is_fit = viewer.preview and viewer.look.kind == "model" and not viewer.failure
        return list(viewer.preview.members()) if viewer.preview and is_fit else []

    def _chosen(self) -> tuple[Member, Fitting] | None:
        members, workspace = self._members(), self._viewer.workspace
        member = next((m for m in members if (self._viewer.look.name, m.part.path) == self._path), None)
        if member is None:
            return None
        parent = members[member.parent or 0].part
        return member, Fitting(workspace.baker, member.part, parent)

    def _require(self) -> tuple[Member, Fitting]:
        if chosen := self._chosen():
            return chosen
        raise SprueError("no attachment is chosen")

    def _preview(self, fields: Fields) -> None:
        self._dragged = fields
        if (chosen := self._chosen()) and self._viewer.preview:
            member, fitting = chosen
            member.attachment.preview_link(fitting.transform(fields).matrix)
            self._viewer.preview.top.update(0)

    def _edit(self, label: str, fields: Mapping[str, float | str]) -> None:
        self._edits.apply(label, self._require()[1].edit(fields))


def _listed(paths: list[str]) -> str:
    return ", ".join(paths) if len(paths) <= 3 else f"{len(paths)} other models"
