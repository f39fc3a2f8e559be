"""Works out how a body wears one more part, as `sprue init` would."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property

from sprue.baking import Baker
from sprue.core.errors import SprueError
from sprue.core.tree import file_name, stem
from sprue.fo3d import Statement, format_float, link_fields
from sprue.fo3d.directives import FIELDS
from sprue.fo3d.layer_edits import NewLink
from sprue.fo3d.quoting import checked_spelling, name_hint
from sprue.fo3d.rewriting import why_lacking
from sprue.kits.corrections import Correction
from sprue.kits.fitting import misfit, wearers
from sprue.kits.inventory import Inventory
from sprue.kits.numbering import Numbering
from sprue.kits.piece import Piece
from sprue.kits.slots import slot_of_garment, slots_named, words_of
from sprue.kits.texts import UNDER_A_HAT, placement_words
from sprue.kits.wardrobe import Item, wardrobe_of
from sprue.model import Link

_PLACES = {"right_hand": "weapon", "left_hand": "offhand", "head": "hat", "chest": "back"}
_NO_SLOT = "other"
_A_HABIT = 3
"""From how many parts that hang alike on a bone a new one is hung like them."""
_ALIKE = 4
"""By what factor the sizes of two props may differ, for one to be hung like the other."""


class Placing:
    """One part on one description's body: a garment that shares the skeleton, or a prop on a bone."""

    def __init__(self, baker: Baker, wearer: str, path: str, bone: str = "", nearest: str = "") -> None:
        """Try a part on, or raise a `SprueError` that says why it cannot be worn.

        A prop hangs on `bone` if that is given. Otherwise its name says where, or else it hangs on `nearest`.
        """
        self._baker, self._wearer, self.path = baker, baker.resolve(wearer), path
        self._body, self._piece = self._pieces()
        self.is_garment = self._fits_as_garment()
        if not (self.is_garment or bone):
            self._refuse_a_misfit()
        for name in filter(None, (bone, nearest)):
            if name not in self._body.mesh.nodes:
                hint = name_hint(name, self._body.mesh.nodes, baker.settings.flags)
                raise SprueError(f"no bone {name!r} in {self._body.path}", hint)
        is_named = bool(slots_named(stem(path)))
        item = self._item(bone or ("" if is_named else nearest)) or (nearest and self._item(nearest))
        if not item:
            message = f"Sprue cannot tell where on {file_name(wearer)} to hang {file_name(path)}"
            raise SprueError(message, "drag it onto a bone")
        self._worn = item

    @property
    def bone(self) -> str:
        """The bone that carries a prop, or "" for a garment."""
        return self._worn.hung.bone if self._worn.hung else ""

    @property
    def remark(self) -> str:
        """How the part is worn, as the end of a sentence."""
        if self._worn.hung:
            return f"hangs on {self.bone}"
        sex = self._piece.sex if {self._piece.sex, self._body.sex} == {"male", "female"} else ""
        return "shares the skeleton" + f", though its name says that it is for a {sex} body" * bool(sex)

    @property
    def layer(self) -> int | str:
        """The likeliest layer: the number of one that has such parts, or else a name."""
        name = self._worn.slot.name
        if name == _NO_SLOT and self.bone:  # props on different bones are then worn together
            name = "_".join(["on", *words_of(self.bone)])
        if name in self._baker.settings.layers:
            return name
        if self.is_garment:
            return next(iter(self._layers_of_like_garments()), name)
        neighbours = Counter(link.layer for link in self._links if link.bone == self.bone)
        return max(neighbours, key=neighbours.__getitem__) if neighbours else name

    @property
    def value_name(self) -> str:
        """A short name for the value that wears the part."""
        wardrobe = wardrobe_of(self._body, Inventory())._replace(items=[self._worn])
        return Numbering({}, [wardrobe]).layers_of(wardrobe)[self._worn.slot.name][0].name

    def link(self, layer: int, *, with_cover: bool = True) -> NewLink:
        """Return the link that attaches the part on a layer."""
        named = self._baker.settings.layers
        covered = [0] * self.is_garment
        if self._worn.slot.name == "hat":
            had = {link.layer for link in self._links} - {layer}
            covered += [
                named[name].index for name in UNDER_A_HAT if name in named and named[name].index in had
            ]
        words = self._placement()
        if covered and with_cover and not why_lacking("Cover", self._baker.settings):
            words.append(f"Cover {'-'.join(map(str, covered))}")
        return NewLink(self.path, " ".join(words), {"Link": self.bone})

    @property
    def drawables(self) -> Collection[str]:
        return self._piece.mesh.drawables

    def is_like(self, link: Link) -> bool:
        """Return whether the part can keep the placement of a link's present child."""
        if self.is_garment or not link.bone:
            return self.is_garment and not link.bone
        old = self._wearer.target(link)
        return old is None or old.size / _ALIKE <= self._piece.mesh.size <= old.size * _ALIKE

    @cached_property
    def _links(self) -> list[Link]:
        return [link for link in self._wearer.description.links if link.kind == "attach" and link.layer >= 0]

    def _pieces(self) -> tuple[Piece, Piece]:
        baker, name = self._baker, file_name(self.path)
        if not baker.tree.exists(self.path) or self.path not in (*baker.mesh_files(), *baker.descriptions()):
            raise SprueError(
                f"{self.path} is no mesh file or description of this project", "choose a thumbnail"
            )
        part = baker.resolve(self.path)
        if any(model.path == self._wearer.path for model in part.with_attachments()):
            raise SprueError(f"{name} cannot be attached, since {self._wearer.path} would then wear itself")
        if part.mesh and not part.mesh.read.drawables:
            hint = (
                "it has clips; add it in the Clips tab" if part.mesh.read.clips else "export it with its mesh"
            )
            raise SprueError(f"{name} has no faces to wear", hint)
        baker.model(self.path)
        if self._wearer.mesh is None or part.mesh is None:
            raise SprueError(f"{self._wearer.path} has no body to dress", "mend its Model line first")
        if part.mesh is self._wearer.mesh:
            raise SprueError(f"{name} is the body that is being dressed")
        return Piece(self._wearer.mesh), Piece(part.mesh)

    def _fits_as_garment(self) -> bool:
        """Return whether the part follows the body's bones. A `male` in its name is no obstacle."""
        unsexed = Piece(self._piece.mesh)
        unsexed.sex = ""
        return bool(wearers(unsexed, [self._body]))

    def _refuse_a_misfit(self) -> None:
        piece, body = self._piece, self._body
        bends = piece.mesh.rigging.is_skinned and len(piece.mesh.rigging.shares) > 1
        if bends and not any(slot.is_held for slot in slots_named(piece.stem)):
            off = misfit(piece, body)
            why = "it follows other joints" if off == float("inf") else f"their bones differ by {off:.0%}"
            message = f"{file_name(self.path)} does not fit the skeleton of {file_name(body.path)}: {why}"
            raise SprueError(message, "to carry it as a rigid prop, drag it onto a bone")

    def _item(self, bone: str) -> Item | None:
        piece, body = self._piece, self._body
        inventory = Inventory([body], garments={piece: [body]}) if self.is_garment else Inventory([body])
        if not self.is_garment:
            layer = self._slot_at(bone) if bone else None
            inventory.props = [piece]
            inventory.corrections = {piece.path: Correction(layer=layer, bone=body.mesh.nodes.get(bone))}
        found = (item for item in wardrobe_of(body, inventory).items if item.path)
        return next((item._replace(name=stem(self.path)) for item in found), None)

    def _layers_of_like_garments(self) -> list[int]:
        """Return the layers whose first garment is of the part's kind, the most like it first."""
        own, distances = self._body.regions_under(self._piece), {}
        for layer, link in {link.layer: link for link in reversed(self._links) if not link.bone}.items():
            if mesh := self._wearer.target(link):
                regions = self._body.regions_under(Piece(mesh))
                if slot_of_garment(stem(link.child), regions) == self._worn.slot:
                    distances[layer] = sum(abs(own.get(r, 0) - regions.get(r, 0)) for r in {*own, *regions})
        return sorted(distances, key=distances.__getitem__)

    def _slot_at(self, bone: str) -> str | None:
        """Return the slot that a bone decides: for what is held, or has a name that says nothing."""
        named, place = slots_named(self._piece.stem), _PLACES.get(self._body.bone_of.get(bone, ""))
        if not named:
            return place or _NO_SLOT
        return place if any(slot.is_held for slot in named) else None

    def _placement(self) -> list[str]:
        """Return the words that hang a prop. They are those of its neighbours, if most of them agree."""
        if not self._worn.hung:
            return []
        link = f"Link {checked_spelling(self.bone, self._baker.settings.flags)}"
        neighbours = [each for each in self._links if each.bone == self.bone]
        habits = Counter(map(_numbers, neighbours)).most_common(1)
        for numbers, count in habits:
            is_usual = count >= max(_A_HABIT, len(neighbours) / 2)
            if is_usual and any(self.is_like(each) for each in neighbours if _numbers(each) == numbers):
                return [link, *numbers]
        is_placed = self._baker.description(self.path).default.is_moving
        return [link] if is_placed else [*placement_words(self._worn.hung)]


def places_a_part(statement: Statement) -> bool:
    """Return whether a statement is a `Link`, or moves, turns or scales."""
    return statement.directive.name == "Link" or bool({*statement.directive.fields} - {"Speed"})


def _numbers(link: Link) -> tuple[str, ...]:
    """Return the words that move, turn and scale as a link does."""
    fields = {name: float(link_fields(link)[name]) for name in FIELDS if name != "Speed"}
    if len(set(link.scale)) == 1:
        fields = {name: value for name, value in fields.items() if "Scale" not in name} | {
            "Scale": link.scale[0]
        }
    return tuple(f"{name} {format_float(value)}" for name, value in fields.items() if value)
