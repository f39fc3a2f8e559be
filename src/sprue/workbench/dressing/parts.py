"""The actions that attach a part, replace it and take it away."""

from sprue.core.tree import file_name
from sprue.core.wording import abridged
from sprue.fo3d.layer_edits import NewLink, add_link, add_value, delete_link
from sprue.fo3d.modifier_edits import particular_to_child, replace_child
from sprue.workbench.actions import Notice, action
from sprue.workbench.dressing.dresser import Dresser
from sprue.workspace.placing import Placing, places_a_part


class PartActions:
    """Edits `Attach` lines. A prop hangs on `bone`, or where its name says, or else on the `nearest` bone."""

    def __init__(self, dresser: Dresser) -> None:
        self._dresser = dresser

    @action
    def wear(self, path: str, layer: int | None = None, bone: str = "", nearest: str = "") -> Notice | None:
        """Wear a part. Unless a value has it already, it becomes one, by default of the likeliest layer."""
        dresser, naming = self._dresser, self._dresser.naming()
        if layer is not None:
            dresser.require(layer)
        if self._wear_existing(path, layer, bone):
            return None
        placing = Placing(dresser.workspace.baker, dresser.path, path, bone, nearest)
        if layer is None:
            guess = placing.layer
            layer = naming.claim_layer(guess) if isinstance(guess, str) else guess
        value = naming.claim_value(layer, placing.value_name, is_guess=True)
        text = dresser.text(others=naming.descriptions)
        files = add_value(text, layer, value, placing.link(layer), naming.comments(layer, value))
        dresser.apply(f"Add {file_name(path)}", files | naming.files(), {layer: value})
        dresser.chosen = layer
        return Notice(f"Added {dresser.title(layer, value)}", f"{file_name(path)} {placing.remark}.")

    @action
    def add(self, path: str, layer: int, bone: str = "", nearest: str = "") -> Notice:
        """Add a part to the value that is worn on a layer, beside any that it has."""
        dresser, value = self._dresser, self._dresser.worn(layer)
        placing = Placing(dresser.workspace.baker, dresser.path, path, bone, nearest)
        text = dresser.text(others=dresser.naming().descriptions)
        dresser.apply(f"Add {file_name(path)}", add_link(text, layer, value, placing.link(layer)))
        return Notice(f"Added to {dresser.title(layer, value)}", f"{file_name(path)} {placing.remark}.")

    @action
    def replace(self, path: str, link: int, bone: str = "", nearest: str = "") -> Notice:
        """Attach another part in the place of one. It keeps the bone and the fitting, if it is much alike."""
        dresser, old, text = self._dresser, self._dresser.attachment(link), self._dresser.text()
        baker = dresser.workspace.baker
        mesh = baker.resolve(dresser.path).mesh
        kept_bone = old.bone if mesh and old.bone in mesh.nodes else ""
        placing = Placing(baker, dresser.path, path, bone or kept_bone, nearest)
        stale = list(particular_to_child(text, old, placing.drawables))
        dropped = [statement.written for statement in stale]
        if placing.bone == old.bone and placing.is_like(old):
            new = NewLink(path)
        else:
            new = placing.link(old.layer, with_cover=not old.covers)
            stale += filter(places_a_part, text.statements_of(old))
        files = replace_child(text, old, new, stale)
        dresser.apply(f"Replace {file_name(old.child)}", files, {old.layer: old.value})
        hint = f"These were for the old part, and are gone: {abridged(dropped, 4)}." if dropped else ""
        return Notice(f"Replaced {file_name(old.child)} with {file_name(path)}", hint)

    @action
    def remove(self, link: int, child: str = "") -> None:
        """Take a part out of its value, which stays. `child` is the file that the page shows for the link."""
        dresser, old = self._dresser, self._dresser.attachment(link, child)
        text = dresser.text(others=dresser.naming().descriptions)
        dresser.apply(f"Remove {file_name(old.child)}", delete_link(text, old))

    def _wear_existing(self, path: str, layer: int | None, bone: str) -> bool:
        """Wear the first value that attaches a part in this way, if there is one."""
        dresser, worn = self._dresser, self._dresser.viewer.state.layers
        having = [
            link
            for link in dresser.description.links
            if dresser.child(link) == path
            and link.layer in dresser.values
            and layer in (None, link.layer)
            and (not bone or link.bone in ("", bone))
        ]
        if link := min(having, key=lambda link: worn.get(link.layer) != link.value, default=None):
            dresser.viewer.wear({link.layer: link.value})
            dresser.chosen = link.layer
        return bool(having)
