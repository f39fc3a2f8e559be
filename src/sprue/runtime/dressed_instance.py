"""What an instance wears, and what there is to draw of it."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from sprue.animation.mixer import EVERY_ROW, ONLY_ROW
from sprue.animation.state import Tint
from sprue.assets.color import WHITE
from sprue.assets.transforms import box_around
from sprue.core.arguments import number, numbers, switch
from sprue.core.arrays import Doubles
from sprue.model import MorphSlot
from sprue.outfit.batch_morphs import plan_weights
from sprue.outfit.compose import LinkPath, Outfit
from sprue.runtime.attachment import Attachment
from sprue.runtime.batch import Batch, detail_ratio
from sprue.runtime.context import Context
from sprue.runtime.events import Cancel, Listener, Outbox
from sprue.runtime.morphs import morph_named, morph_weights, plan_by_name, weight_label
from sprue.runtime.node import Node
from sprue.runtime.particles import Particle, ParticleEvent, differences
from sprue.runtime.request import PartRows


class DressedInstance(Node):
    """The part of `Instance` that has attachments, morph weights, particles and batches."""

    def __init__(self, context: Context, outfit: Outfit) -> None:
        super().__init__(context, outfit)
        self._worn: dict[LinkPath, Attachment] = {(): self}
        self._part_rows: list[PartRows] = []
        self._particles: dict[LinkPath, Particle] = {}
        self._batches: tuple[object, list[Batch]] | None = None
        self._outbox = Outbox()
        self._shadow = True
        self._wear(outfit)

    @property
    def layers(self) -> dict[int, int]:
        """The layer values that are not zero, as they were given."""
        return dict(self.outfit.layers)

    @property
    def morph_names(self) -> tuple[str, ...]:
        """The names of its morph targets and of those of all that it wears, each once."""
        return self.outfit.morph_names

    @property
    def known_morphs(self) -> tuple[str, ...]:
        """The names that `set_morph` takes: `morph_names`, and any set on a garment that is now off."""
        return self.outfit.morph_names + (self.mixer.appearance.names if self.mixer.appearance else ())

    def set_morph(self, name: str, weight: float | None) -> None:
        """Set the weight of every morph target of this name, on all that it wears now or later.

        The weight overrules clips and `Morph` lines until `None` hands the target back to them.
        """
        name = morph_named(name, self.model.path, self.known_morphs)
        weight = None if weight is None else number(weight, weight_label(name))
        self.mixer.edit_appearance().set_morph(ONLY_ROW, name, weight)
        self.touch()

    def morph_weight(self, name: str) -> float:
        """Return the weight that a morph target has now. Of several with this name, the first counts."""
        return self._weights_by_name([morph_named(name, self.model.path, self.known_morphs)])[name]

    def part_morph_weights(self, part: int) -> dict[MorphSlot, float]:
        """Return the weight that each of the `Model.morphs` of one of its `parts` has now."""
        if not self.outfit.morph_names:
            return {}
        sources = self.outfit.morph_sources[part]
        weights = morph_weights(
            plan_weights(self.outfit, [*sources.values()]), self._rows, self._led_weights()
        )
        return dict(zip(sources, weights[0].tolist(), strict=True))

    @property
    def tint(self) -> Tint:
        """sRGB: what `set_tint` has given it; white at first."""
        red, green, blue = self.mixer.tints(ONLY_ROW)[0].tolist()
        return red, green, blue

    def set_tint(self, colour: ArrayLike | None) -> None:
        """Multiply its colours, and those of all that it wears, by sRGB from 0 to 1. `None` is white."""
        tint = WHITE if colour is None else numbers(colour, "the tint", (3,), 0, 1)
        self.mixer.edit_appearance().set_tint(ONLY_ROW, tint)
        self.touch()

    @property
    def parts(self) -> list[Attachment]:
        """The instance itself and all its attachments, in the order of `outfit.parts`."""
        return list(self._worn.values())

    @property
    def children(self) -> list[Attachment]:
        """The attachments that its own links have brought."""
        return [part for part in self._worn.values() if part.parent is self]

    @property
    def particles(self) -> list[Particle]:
        """The active particle attachments, its own and those of what it wears."""
        return list(self._particles.values())

    def on_particles(self, callback: Callable[[ParticleEvent, Particle], Any]) -> Cancel:
        """Call back with "created" or "removed" and a particle, starting with those that it has now."""
        return self._outbox.listen(Listener(callback), differences({}, self._particles))

    @property
    def batches(self) -> list[Batch]:
        """What to draw for it and its attachments. Only a new outfit or atlas rebuilds them."""
        if self._batches is None or self._batches[0] is not self.context.outfits.options:
            self._batches = self.context.outfits.options, self.lod(1.0)
        return list(self._batches[1])

    def lod(self, ratio: float) -> list[Batch]:
        """Return simplified `batches`, with about this part of the triangles. They follow the pose too."""
        rows, geometries = self._rows, self.context.outfits.geometry(self.outfit, detail_ratio(ratio))

        def posed() -> list[PartRows]:
            self._ensure_posed()
            return rows

        return [Batch(each, posed, self._led_weights) for each in geometries]

    def bounds(self) -> Doubles:
        """Return the (2, 3) box that is tight around the faces that show now; zeros if none does."""
        posed = ((batch.positions, batch.ranges) for batch in self.batches)
        return box_around(positions[span.vertices] for positions, spans in posed for span in spans)

    @property
    def shadow(self) -> bool:
        """Whether it casts a shadow. It can be set, though `DisableShadow` overrules that."""
        return self._shadow and self.model.definition.shadow

    @shadow.setter
    def shadow(self, value: bool) -> None:
        self._shadow = switch(value, "shadow")

    def copy(self) -> Self:
        """Return a copy of it and of all that is joined to it, with no callbacks."""
        other = super().copy()
        other._worn, other._particles, other._batches, other._outbox = {(): other}, {}, None, Outbox()
        for path, part in list(self._worn.items())[1:]:
            other._worn[path] = part._copy(other._worn[path[:-1]])
        other._index_parts()
        return other

    def _weights_by_name(self, names: Sequence[str]) -> dict[str, float]:
        weights = morph_weights(plan_by_name(self.outfit, names), self._rows, self._led_weights())
        return dict(zip(names, weights[0].tolist(), strict=True))

    def _led_weights(self) -> dict[str, float]:
        """Return the morph weights of the host whose skeleton it shares, which it follows like a garment."""
        host = self.host if self.host_bone is None else None
        return host._weights_by_name(host.morph_names) if host and host.morph_names else {}

    def _wear(self, outfit: Outfit) -> None:
        """Keep the attachments whose link stays active, unless a file was loaded anew. Make the rest."""
        worn: dict[LinkPath, Attachment] = {(): self}
        for part in outfit.parts[1:]:
            old, parent = self._worn.get(part.path), worn[part.path[:-1]]
            kept = old and old.mixer.model is part.model and old.parent is parent
            worn[part.path] = old if old and kept else Attachment(self.context, part, parent)
        self._outfit, self._worn, self._batches = outfit, worn, None
        for part, attachment in zip(outfit.parts, worn.values(), strict=True):
            attachment.mixer.set_links(EVERY_ROW, part.matrix, part.transform.speed)
        self._index_parts()
        self._place()

    def _index_parts(self) -> None:
        """List the particles of what is worn. A particle whose link stays active is kept."""
        old, self._particles, self._part_rows = self._particles, {}, []
        for part in self._outfit.parts:
            for index in part.particles:
                path, link = (*part.path, index), part.model.definition.links[index]
                self._particles[path] = old.get(path) or Particle(link, self._worn[part.path])

    @property
    def _rows(self) -> list[PartRows]:
        if not self._part_rows:
            self._part_rows = [PartRows(part.mixer, ONLY_ROW) for part in self._worn.values()]
        return self._part_rows

    def _step(self, seconds: float, own_seconds: float) -> None:
        """Advance and pose the attachments by `seconds`, after the instance itself by `own_seconds`."""
        if self.host:
            self.host._ensure_posed()
        for part in self._worn.values():
            part.mixer.step(own_seconds if part is self else seconds)
        self._dirty = False

    def _ensure_posed(self) -> None:
        if self._dirty or (self.keeper and self.keeper.is_stale):
            self._step(0.0, 0.0)
