"""What the actions of the Dress tab share: the open description, and the way from an edit to a draft."""

from collections.abc import Mapping, Sequence

from sprue.core.errors import SprueError
from sprue.fo3d import Description
from sprue.fo3d.layer_edits import values_by_layer
from sprue.fo3d.modifier_edits import roots_of
from sprue.fo3d.rewriting import Files, Rewriter
from sprue.model import Link
from sprue.outfit.compose import Part
from sprue.workbench.edits import Edits
from sprue.workbench.viewer import Viewer
from sprue.workspace.layer_names import LayerNaming
from sprue.workspace.workspace import Workspace


class Dresser:
    """The open description. Where a call takes a layer, it means the value that is worn on it."""

    def __init__(self, viewer: Viewer, edits: Edits) -> None:
        self.viewer, self.edits, self.workspace = viewer, edits, viewer.workspace
        self._chosen: dict[str, int | None] = {}

    @property
    def path(self) -> str:
        if not self.viewer.has_description:
            raise SprueError("no description is open", "open a .fo3d file, or make one for this mesh")
        return self.viewer.state.name

    @property
    def description(self) -> Description:
        return self.workspace.baker.description(self.path)

    @property
    def values(self) -> dict[int, dict[int, list[Link]]]:
        """The links of each value of each layer, as they are written."""
        return self.workspace.keep(("values", self.path), lambda: values_by_layer(self.description))

    @property
    def chosen(self) -> int | None:
        """The layer that the tab has unfolded, or `None` for the body."""
        layer = self._chosen.get(self.path)
        return layer if layer in self.values else None

    @chosen.setter
    def chosen(self, layer: int | None) -> None:
        self._chosen[self.path] = layer

    @property
    def parts(self) -> Sequence[Part]:
        """The parts of the outfit, or none while the preview is out of date."""
        preview = self.viewer.preview
        return preview.top.outfit.parts if preview and not self.viewer.failure else ()

    def text(self, path: str = "", others: Sequence[Description] = ()) -> Rewriter:
        """Return a description to edit, by default the open one."""
        baker = self.workspace.baker
        return Rewriter(baker.tree, baker.settings, baker.description(path or self.path), others)

    def naming(self) -> LayerNaming:
        return LayerNaming(self.workspace, self.path)

    def title(self, layer: int, value: int | None = None) -> str:
        """Return what a message calls a layer or a value, such as `hat` or `hat = cap`."""
        naming = self.naming()
        own = naming.name(layer) or f"layer {layer}"
        return own if value is None else f"{own} = {naming.name(layer, value) or value}"

    def require(self, layer: int, value: int | None = None) -> None:
        """Refuse a layer or a value that the description lacks."""
        if layer not in self.values or value not in (None, *self.values[layer]):
            raise SprueError(f"{self.path} has no {self.title(layer, value)}")

    def worn(self, layer: int) -> int:
        """Return the value that is worn on a layer, which must be one of the description's."""
        self.require(layer)
        value = self.viewer.state.layers.get(layer, 0)
        if value not in self.values[layer]:
            raise SprueError(
                f"nothing is worn on {self.title(layer)}", "choose one of its values, or the body"
            )
        return value

    def child(self, link: Link) -> str:
        """Return the true path of what a link attaches, whose letter case may differ from the line's."""
        return self.workspace.tree.find(link.child) or link.child

    def attachment(self, link: int, child: str = "") -> Link:
        """Return an `Attach` by its number among the links. If `child` is given, it must attach that."""
        links = self.description.links
        is_attach = 0 <= link < len(links) and links[link].child and links[link].layer in self.values
        if not is_attach or child not in ("", self.child(links[link])):
            raise SprueError(f"{self.path} has no such part", "the text has changed; choose the part again")
        return links[link]

    def body_links(self, text: Rewriter, layer: int | None) -> list[Link]:
        """Return the links that change the body: always, or while a layer has the value that is worn."""
        return [text.description.default] if layer is None else roots_of(text, layer, self.worn(layer))

    def apply(
        self, label: str, files: Files, wear: Mapping[int, int] | None = None, gesture: object = None
    ) -> None:
        """Draft an edit, and then wear some values."""
        if self.workspace.baker.settings.flags.children_baked_with_parent and not self.viewer.failure:
            self._bake_with(files)
        self.edits.apply(label, files, gesture)
        if wear:
            self.viewer.wear(dict(wear))

    def _bake_with(self, files: Files) -> None:
        """Raise the errors that an edit would bring. The engine refuses a model for the faults of a part."""
        drafts = self.workspace.tree.drafts_with(files)
        Workspace(self.workspace.project, drafts).baker.definition(self.path)
