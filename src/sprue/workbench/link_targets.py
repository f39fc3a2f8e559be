"""What the Fit tab can place in a description: the attachments that it wears."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from sprue.core.dialects import is_template
from sprue.core.tree import file_name
from sprue.runtime import Instance
from sprue.workbench.edits import Edits
from sprue.workbench.fit_targets import Target
from sprue.workbench.panels.bones import bone_options
from sprue.workspace.fitting import Fields
from sprue.workspace.link_fitting import LinkFitting
from sprue.workspace.workspace import Workspace


class LinkTarget(Target):
    """An `Attach` of the outfit, or one that is left out of it for want of a `Link`."""

    def __init__(
        self, workspace: Workspace, top: Instance, wearer: int, number: int, rig: int | None
    ) -> None:
        """Take the link of this `number` in the description of the outfit's part `wearer`."""
        self.workspace, self._top, self._wearer, self.rig = workspace, top, wearer, rig
        parent, self.carrier = top.outfit.parts[wearer], top.parts[wearer]
        self.link = parent.model.definition.links[number]
        self.key, self.depth = "/".join(map(str, ["link", *parent.path, number])), len(parent.path)
        self.name = file_name(self.link.child)
        self.place = self.link.bone or ("needs a bone" if rig is None else "shared skeleton")

    @cached_property
    def fitting(self) -> LinkFitting:
        applied = () if self.rig is None else self._top.outfit.parts[self.rig].applied[2:]
        return LinkFitting(self.workspace.baker, self.carrier.model, self.link, applied)

    def preview(self, fields: Fields) -> None:
        if self.rig is not None:
            self._top.parts[self.rig].preview_link(self.fitting.transform(fields).matrix)

    def details(self, edits: Edits) -> dict[str, Any]:
        fitting, source, model = self.fitting, self.link.source, self.carrier.model
        others = edits.sharers(source.file)
        listed = ", ".join(others) if len(others) <= 3 else f"{len(others)} other models"
        likely = not fitting.bone and self.workspace.keep(
            ("likely bone", source), lambda: fitting.likely_bone
        )
        return self._quoted(source) | {
            "bone": fitting.bone,
            "bones": [bone for bone in bone_options(model) if bone["value"] in model.mesh.skeleton.index],
            "no_bone": "none: shares the skeleton" if fitting.can_share else "" if fitting.bone else "none",
            "likely_bone": likely or "",
            "carriers": {self._wearer: ""},
            "locked": {name: str(fitting.source(name)) for name in sorted(fitting.locked)},
            "remark": self._remark(),
            "shared": f"{source.file} is shared: a change here also moves the part on {listed}."
            * bool(others),
        }

    def _remark(self) -> str:
        if self.link.bone:
            return ""
        if self.rig is None:
            return "It has no joint in common with its wearer, so it shows only once it has a bone."
        if self.fitting.is_movable:
            return "It stands at its wearer's origin, and follows no bone."
        return "It follows its wearer's joints. Give it a bone to move it as a rigid part."


def attachments_of(workspace: Workspace, top: Instance) -> Iterator[Target]:
    """Yield what an instance wears, and after that what it would wear if that had a `Link`."""
    parts = top.outfit.parts
    for rig, part in enumerate(parts[1:], 1):
        yield LinkTarget(workspace, top, part.parent or 0, part.path[-1], rig)
    for wearer, part in enumerate(parts):
        skipped = {finding.source for finding in part.skipped}
        for number, link in enumerate(part.model.definition.links if skipped else ()):
            if (
                link.source in skipped
                and link.kind == "attach"
                and not (link.bone or is_template(link.child))
            ):
                yield LinkTarget(workspace, top, wearer, number, None)
