"""The Fit tab: which attachment, part or mount is being placed, and the actions that place it."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta

from sprue.core.errors import SprueError
from sprue.workbench.actions import action
from sprue.workbench.edits import Edits
from sprue.workbench.fit_targets import Target
from sprue.workbench.link_targets import LinkTarget, attachments_of
from sprue.workbench.mount_targets import mounts_of, parts_of
from sprue.workbench.viewer import Viewer
from sprue.workspace.fitting import UNMOVED, WORDS, Fields, Tool
from sprue.workspace.mount_fitting import PartFitting

Axis = Annotated[int, Meta(ge=0, le=2)]
Amount = Annotated[float, Meta(ge=-1e9, le=1e9)]

_NOTHING_TO_FIT = {
    "type": "This Model has no mounts. Add one in the Build tab.",
    "object": "This Object has no part that hangs on another. Attach one in the Build tab.",
    "model": "There is nothing to fit. The Dress tab of a description attaches parts.",
}


class Fitter:
    """Places a target. A drag moves only the preview, and releasing it edits the text."""

    def __init__(self, viewer: Viewer, edits: Edits) -> None:
        self._viewer, self._edits = viewer, edits
        self._key: tuple[str, str] | None = None
        """The preview's key, and that of the chosen target."""
        self._dragged: Fields = {}
        self._listed: tuple[object, dict[str, Target]] = (None, {})

    @action
    def select(self, key: str) -> None:
        """Choose a row of the tab."""
        preview = self._viewer.preview
        self._key, self._dragged = (preview.key, key) if preview else None, {}

    @action
    def choose(self, part: int) -> None:
        """Choose the attachment or the part that the page knows by this number."""
        self.select(next((key for key, target in self._targets().items() if target.rig == part), ""))

    @action
    def choose_attached(self, layer: int, value: int) -> None:
        """Choose the last `Attach` of a layer value that is worn."""
        links = (each for each in self._targets().values() if isinstance(each, LinkTarget) and not each.depth)
        keys = [each.key for each in links if (each.link.layer, each.link.value) == (layer, value)]
        self.select(keys[-1] if keys else "")

    @action
    def choose_part(self, name: str) -> None:
        self.select(f"part/{name}")

    @action
    def choose_mount(self, name: str) -> None:
        self.select(f"mount/{name}")

    @action
    def link(self, bone: str | None) -> None:
        """Put the chosen target on a bone, or on none. For an Object's part, a bone is like `hull.Bay1`."""
        target = self._require()
        self._edits.apply(f"Put {target.name} on {bone or 'no bone'}", target.fitting.rehung(bone or ""))

    @action
    def set(self, field: str, value: float) -> None:
        self._edit(f"{field} {value:g}", {field: value})

    @action
    def reset(self) -> None:
        locked = self._require().fitting.locked
        self._edit("Reset the placement", {name: UNMOVED[name] for name in UNMOVED if name not in locked})

    @action
    def separate(self) -> None:
        """Give a part a copy of its mount, so that it moves alone."""
        target = self._require()
        if not isinstance(target.fitting, PartFitting):
            raise SprueError(f"{target.name} is no part of an Object")
        self._edits.apply(f"Give {target.name} a mount", target.fitting.apart({}))

    @action
    def drag(self, tool: Tool, axis: Axis | None, amount: Amount) -> None:
        """Preview a drag of a handle. `amount` is the whole drag so far."""
        if self._viewer.state.time is None and self._viewer.preview and self._viewer.preview.is_animated:
            self._viewer.pause(True)
        self._preview(self._require().fitting.dragged(tool, axis, amount))

    @action
    def drop(self, keep: bool) -> None:
        """End a drag, and write it into the text if `keep` is set."""
        fields = self._dragged
        self._preview({})
        if keep and fields:
            self._edit(", ".join(f"{name} {value:g}" for name, value in fields.items()), fields)

    def panel(self) -> dict[str, Any]:
        """Return the targets, with the fields and the source line of the chosen one."""
        chosen = self._chosen()
        rows = [
            {
                "key": key,
                "part": target.rig,
                "name": target.name,
                "place": target.place,
                "depth": target.depth,
            }
            for key, target in self._targets().items()
        ]
        return {"attachments": rows, "note": self._note(), "chosen": chosen and self._details(chosen)}

    def gizmo(self) -> dict[Tool, Any] | None:
        """Return where each tool's handles stand in this frame."""
        chosen = self._chosen()
        if not (chosen and chosen.fitting.is_movable):
            return None
        fitting, carrier = chosen.fitting, chosen.carrier
        bone = (carrier.joint(fitting.bone) if fitting.bone else carrier.matrices[0]).astype(float)
        return {
            tool: {"matrix": fitting.handles(tool, bone, self._dragged).T, "free": fitting.free_axes(tool)}
            for tool in WORDS
        }

    def _details(self, target: Target) -> dict[str, Any]:
        fitting = target.fitting
        return {
            "key": target.key,
            "part": target.rig,
            "values": fitting.fields | self._dragged,
            "is_movable": fitting.is_movable,
            "is_uniform": fitting.is_uniform,
            "locked": {},
            **target.details(self._edits),
        }

    def _note(self) -> str:
        viewer = self._viewer
        if viewer.failure:
            return "Fitting waits until the problems are fixed."
        if self._targets():
            return "" if self._chosen() else "Choose one here, or click it in the viewport."
        top = viewer.preview.top if viewer.preview and not viewer.preview.entity else None
        if top and any(link.kind == "attach" for link in top.model.definition.links):
            return "Nothing is attached in this outfit. Choose a layer in the Look tab."
        return _NOTHING_TO_FIT[viewer.state.kind or "model"]

    def _targets(self) -> dict[str, Target]:
        """Return the targets by key. There are none while the preview is out of date."""
        viewer, preview = self._viewer, self._viewer.preview
        if preview is None or viewer.failure:
            return {}
        shown = [(instance, instance.outfit) for instance in preview.top.walk()]
        if shown != self._listed[0]:
            if preview.entity is None:
                found = attachments_of(viewer.workspace, preview.top)
            else:
                targets_of = mounts_of if viewer.state.kind == "type" else parts_of
                found = targets_of(viewer.workspace, preview.entity)
            self._listed = shown, {target.key: target for target in found}
        return self._listed[1]

    def _chosen(self) -> Target | None:
        preview = self._viewer.preview
        if preview and self._key and self._key[0] == preview.key:
            return self._targets().get(self._key[1])
        return None

    def _require(self) -> Target:
        if chosen := self._chosen():
            return chosen
        raise SprueError("no attachment, part or mount is chosen")

    def _preview(self, fields: Fields) -> None:
        self._dragged = fields
        if chosen := self._chosen():
            chosen.preview(fields)

    def _edit(self, label: str, fields: Mapping[str, float]) -> None:
        self._edits.apply(label, self._require().fitting.edit(fields))
