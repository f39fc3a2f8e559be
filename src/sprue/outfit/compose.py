"""Composition: what a model wears for some layer values, and the lines that decide it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sprue.core import limits
from sprue.core.arrays import Doubles, frozen
from sprue.core.diagnostics import Finding
from sprue.core.dialects import is_template
from sprue.core.errors import SprueError
from sprue.core.layers import Layers
from sprue.model import (
    Cut,
    DisabledLayer,
    DisabledMesh,
    LayerOverride,
    Link,
    Model,
    MorphSlot,
    Pair,
    Resources,
)
from sprue.model.links import LARGEST, Transform, accumulate, hiding_item, morph_lines
from sprue.model.rig import shared_joints
from sprue.outfit.morphs import MorphSource, morph_sources
from sprue.outfit.overrides import Surface, apply_overrides

LinkPath = tuple[int, ...]
"""The links that lead from the top model to a part, each by its place in its own description."""


@dataclass(eq=False)
class Part:
    """The top model, or one attachment."""

    model: Model
    path: LinkPath
    link: Link | None
    """The `Attach` that brought the part; `None` for the top model."""
    parent: int | None
    """An index into `Outfit.parts`."""
    layers: dict[int, int]
    """The layer values that are not zero, after `overrides`."""
    overrides: tuple[LayerOverride, ...]
    """The `AnimLayerValue`s that apply."""
    roots: tuple[int, ...]
    """The `Root` links that match, on suppressed layers too."""
    suppressed: dict[int, DisabledLayer]
    """The `DisableLayer` item that switches off each layer."""
    hidden: dict[int, DisabledMesh]
    """The `DisableMesh` item that hides each drawable."""
    transform: Transform
    cuts: tuple[Cut, ...]
    surfaces: list[Surface]
    """The textures, the effect and the tints of each drawable."""
    morphs: dict[str, float] = field(default_factory=dict)
    """The weights that `Morph` lines set, on the part and on all that it carries."""
    particles: list[int] = field(default_factory=list)
    """The active `AttachParticles` links."""
    skipped: list[Finding] = field(default_factory=list)
    """What the description asks for and cannot have."""

    @cached_property
    def matrix(self) -> Doubles:
        """The (4, 4) product T · R · S of the part's links."""
        return frozen(self.transform.matrix, float)

    @property
    def tag(self) -> int:
        """The layer by which cuts and covers know the part's drawables."""
        return self.link.layer if self.link else 0


@dataclass(frozen=True, eq=False)
class Outfit:
    """A model with all that it wears for some layer values. Instances share it, and nothing changes it."""

    parts: tuple[Part, ...]
    """The parts depth first, from the top model."""
    layers: Layers
    """The layer values as the caller gave them."""

    @cached_property
    def key(self) -> tuple[object, ...]:
        """A key that is equal for outfits that look the same, whatever layer values led to them."""
        return tuple((part.model, part.path, part.roots, tuple(part.particles)) for part in self.parts)

    @cached_property
    def morph_sources(self) -> tuple[dict[MorphSlot, MorphSource], ...]:
        """For each part, what decides the weight of each of its model's `morphs`."""
        return morph_sources(self.parts)

    @cached_property
    def morph_names(self) -> tuple[str, ...]:
        """The name of every morph target of the parts, each once."""
        return tuple(dict.fromkeys(slot.name for part in self.parts for slot in part.model.morphs))

    @property
    def has_cuts(self) -> bool:
        """Whether any part has a cut. The engine then draws both sides of every face."""
        return any(part.cuts for part in self.parts)

    @property
    def has_covers(self) -> bool:
        """Whether any part was attached with a `Cover`."""
        return any(part.link.covers for part in self.parts if part.link)

    @property
    def unused_layers(self) -> Layers:
        """The caller's values that no part has a link for."""
        definitions = [part.model.definition for part in self.parts]
        known = {(link.layer, link.value) for definition in definitions for link in definition.links}
        known |= {(item.layer, item.value) for definition in definitions for item in definition.skipped}
        return tuple(item for item in self.layers if item not in known)


def compose(
    resources: Resources,
    model: Model,
    layers: Layers,
    pair: Pair | None = None,
    child_pair: Pair | None = None,
) -> Outfit:
    """Dress a model. `pair` is the requested animation; attachments see `child_pair` instead, if given."""
    parts: list[Part] = []

    def add(model: Model, path: LinkPath, link: Link | None, parent: int | None) -> None:
        limits.ATTACHMENT_DEPTH.check(len(path), model.path)
        limits.ATTACHMENTS.check(len(parts), model.path)
        seen = (child_pair or pair) if path else pair
        part, active = _part(
            model, path, link, parent, parts, layers, seen, resources.settings.limits.textures
        )
        index = len(parts)
        parts.append(part)
        for number in active:
            child = model.definition.links[number]
            if child.kind == "particles" and child.bone:
                model.joint_named(child.bone)
                part.particles.append(number)
            elif problem := _obstacle(resources, model, child):
                part.skipped.append(Finding(child.source, f"{child.child} is left out: {problem}"))
            else:
                first = len(parts)
                add(resources.model(child.child), (*path, number), child, index)
                part.morphs |= _wearer_morphs(child, parts[first:])

    add(model, (), None, None)
    return Outfit(tuple(parts), layers)


def _part(
    model: Model,
    path: LinkPath,
    link: Link | None,
    parent: int | None,
    parts: list[Part],
    given: Layers,
    pair: Pair | None,
    slots: int,
) -> tuple[Part, list[int]]:
    """Return a part without its attachments, and the links that attach them."""
    definition, links = model.definition, model.definition.links
    overrides = tuple(override for override in definition.layer_overrides if override.pair == pair)
    values = dict(given) | {override.layer: override.value for override in overrides}
    layers = {layer: value for layer, value in sorted(values.items()) if value}
    matching = [number for item in layers.items() for number in model.links_of(*item)]
    roots = tuple(number for number in matching if links[number].kind == "root")

    own = [definition.default, *([link] if link else [])]
    disabling = [*own, *(links[number] for number in roots)]
    suppressed = {item.layer: item for source in reversed(disabling) for item in source.disabled_layers}
    applied = [*own, *(links[number] for number in roots if links[number].layer not in suppressed)]
    hidden = {
        index: item
        for index, drawable in enumerate(model.mesh.drawables)
        if (item := hiding_item(drawable.name, disabling, applied))
    }
    worn_by = None if parent is None else (parts[parent].model, parts[parent].surfaces)
    surfaces, skipped = apply_overrides(model, applied, worn_by, slots)
    skipped += [
        Finding(item.source, item.message)
        for item in definition.skipped
        if not item.value or (layers.get(item.layer) == item.value and item.layer not in suppressed)
    ]
    part = Part(
        model=model,
        path=path,
        link=link,
        parent=parent,
        layers=layers,
        overrides=overrides,
        roots=roots,
        suppressed=suppressed,
        hidden=hidden,
        transform=_transform(applied),
        cuts=tuple(cut for source in applied for cut in source.cuts),
        surfaces=surfaces,
        morphs=morph_lines(*applied),
        skipped=skipped,
    )
    return part, [n for n in matching if n not in roots and links[n].layer not in suppressed]


def _wearer_morphs(link: Link, attached: list[Part]) -> dict[str, float]:
    """Return the `Morph` lines of an `Attach` that go to the wearer, as no attached part has the target."""
    own = {slot.name for part in attached for slot in part.model.morphs} if link.morphs else ()
    return {name: weight for name, weight in morph_lines(link).items() if name not in own}


def _transform(links: list[Link]) -> Transform:
    """Accumulate links, and refuse a product that overflows float32 though each number fits."""
    with np.errstate(over="ignore", invalid="ignore"):
        transform = accumulate(links)
        size, speed = np.abs(transform.matrix).max(), abs(transform.speed)
        if not (size <= LARGEST and 1 / LARGEST <= speed <= LARGEST):
            lines = ", ".join(str(link.source) for link in links)
            raise SprueError(
                f"{lines}: Move, Scale or Speed is too extreme to use", "look for a stray exponent"
            )
    return transform


def _obstacle(resources: Resources, model: Model, link: Link) -> str:
    """Return why the engine would fail to attach a child, or "" if it would not."""
    if link.kind == "particles":
        return "particles need a bone, and there is no Link"
    if is_template(link.child):
        return "it is a template"
    if link.bone:
        model.joint_named(link.bone)
    elif (shared_joints(resources.model(link.child).rig, model.rig) < 0).all():
        return f"it has no Link, and no joint in common with {model.path}"
    return ""
