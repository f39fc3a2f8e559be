"""Composition: what a model wears for some layer values, and the lines that decide it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any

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

_NOTHING: Mapping[Any, Any] = MappingProxyType({})
"""Parts share what is empty, or the collector's passes over many outfits would outlast composing them."""


@dataclass(frozen=True, eq=False)
class Fit:
    """Where a part's links put it. Outfits in which those links are the same share it."""

    transform: Transform
    matrix: Doubles
    is_mirrored: bool


@dataclass(eq=False)
class Part:
    """The top model, or one attachment. Outfits share a part that no layer value can change."""

    model: Model
    path: LinkPath
    link: Link | None
    """The `Attach` that brought the part; `None` for the top model."""
    parent: int | None
    """An index into `Outfit.parts`."""
    layers: Layers
    """The layer values that are not zero, after `overrides`. A part that outfits share has none."""
    overrides: tuple[LayerOverride, ...]
    """The `AnimLayerValue`s that apply."""
    roots: tuple[int, ...]
    """The `Root` links that match, on suppressed layers too."""
    suppressed: Mapping[int, DisabledLayer]
    """The `DisableLayer` item that switches off each layer."""
    applied: tuple[Link, ...]
    """The links that change it, in their order."""
    fit: Fit
    cuts: tuple[Cut, ...]
    morphs: Mapping[str, float]
    """The weights that `Morph` lines set, on the part and on all that it carries."""
    slots: int
    """How many textures a drawable can have."""
    is_fixed: bool = False
    """Whether it is an attachment whose joints each follow one of its wearer's, with nothing to play."""
    particles: tuple[int, ...] = ()
    """The active `AttachParticles` links."""
    skipped: tuple[Finding, ...] = ()
    """What the description asks for and cannot have."""

    @property
    def transform(self) -> Transform:
        """What the part's links add up to."""
        return self.fit.transform

    @property
    def matrix(self) -> Doubles:
        """The (4, 4) product T · R · S of the part's links."""
        return self.fit.matrix

    @property
    def bone(self) -> str | None:
        """The joint of its wearer that it hangs on; `None` if it shares the skeleton, or is the top model."""
        return (self.link.bone or None) if self.link else None

    @property
    def tag(self) -> int:
        """The layer by which cuts and covers know the part's drawables."""
        return self.link.layer if self.link else 0

    @cached_property
    def hidden(self) -> dict[int, DisabledMesh]:
        """The `DisableMesh` item that hides each drawable."""
        default, links = self.model.definition.default, self.model.definition.links
        others = [*([self.link] if self.link else []), *(links[number] for number in self.roots)]
        hiding = [default, *(link for link in others if link.disabled_meshes)]
        showing = [link for link in self.applied if link.enabled_meshes]
        return {
            index: item
            for index, drawable in enumerate(self.model.mesh.drawables)
            if (item := hiding_item(drawable.name, hiding, showing))
        }

    @cached_property
    def surfaces(self) -> list[Surface]:
        """The textures, the effect and the tints of each drawable. `Composer` sets those that inherit."""
        return apply_overrides(self.model, self.applied, None, self.slots)[0]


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
        return tuple((part.model, part.path, part.roots, part.particles) for part in self.parts)

    @cached_property
    def morph_sources(self) -> tuple[dict[MorphSlot, MorphSource], ...]:
        """For each part, what decides the weight of each of its model's `morphs`."""
        return morph_sources(self.parts)

    @cached_property
    def morph_names(self) -> tuple[str, ...]:
        """The name of every morph target of the parts, each once."""
        return tuple(dict.fromkeys(slot.name for part in self.parts for slot in part.model.morphs))

    @property
    def follows_requests(self) -> bool:
        """Whether any part has an `AnimLayerValue`, by which what is played may change what is worn."""
        return any(part.model.definition.layer_overrides for part in self.parts if not part.is_fixed)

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


class Composer:
    """Dresses one model. What is the same in all its outfits is worked out once."""

    def __init__(self, resources: Resources, model: Model) -> None:
        self._resources, self._model = resources, model
        self._shared: dict[tuple[LinkPath, int], dict[int, Part]] = {}
        """The parts that no layer value can change: by their parent's path and number, and their link."""
        self._fits: dict[tuple[Model, LinkPath, tuple[int, ...]], Fit] = {}

    def compose(self, layers: Layers, pair: Pair | None = None, child_pair: Pair | None = None) -> Outfit:
        """Return an outfit. `pair` is the requested animation; attachments see any `child_pair` instead."""
        parts: list[Part] = []
        self._add(parts, self._model, (), None, None, layers, (pair, child_pair or pair))
        limits.ATTACHMENTS.check(len(parts) - 1, parts[-1].model.path)
        return Outfit(tuple(parts), layers)

    def _add(
        self, parts: list[Part], model: Model, path: LinkPath, link: Link | None, parent: int | None,
        layers: Layers, pairs: tuple[Pair | None, Pair | None],
    ) -> None:  # fmt: skip
        """Append a part, and all that it carries."""
        limits.ATTACHMENT_DEPTH.check(len(path), model.path)
        limits.ATTACHMENTS.check(len(parts), model.path)
        index, (part, active) = len(parts), self._part(model, path, link, parent, layers, pairs[bool(path)])
        wearer = None if parent is None else parts[parent]
        parts.append(part)
        if inherits := any(each.from_parent for own in part.applied for each in own.overrides):
            worn_by = (wearer.model, wearer.surfaces) if wearer else None
            part.surfaces, ignored = apply_overrides(model, part.applied, worn_by, part.slots)
            part.skipped = (*ignored, *part.skipped)
        definition = model.definition
        if wearer and link and not (definition.links or definition.skipped or definition.layer_overrides):
            # Putting something on a fast-transition joint changes a fade, which takes a mixer.
            part.is_fixed = not (model.clips or link.bone in wearer.model.definition.fast_transition_bones)
            if not inherits:
                part.layers, self._shared[path[:-1], parent or 0][path[-1]] = (), part

        known, model_at = self._shared.setdefault((path, index), {}), self._resources.model
        for number in active:
            child, shared, first = definition.links[number], known.get(number), len(parts)
            if shared and shared.link is child and shared.model is model_at(child.child):
                parts.append(shared)
            elif child.kind == "particles" and child.bone:
                model.joint_named(child.bone)
                part.particles += (number,)
            elif problem := obstacle(self._resources, model, child):
                part.skipped += (Finding(child.source, f"{child.child} is left out: {problem}"),)
            else:
                self._add(parts, model_at(child.child), (*path, number), child, index, layers, pairs)
            if child.morphs and len(parts) > first:
                part.morphs = {**part.morphs, **_wearer_morphs(child, parts[first:])}

    def _part(
        self,
        model: Model,
        path: LinkPath,
        link: Link | None,
        parent: int | None,
        given: Layers,
        pair: Pair | None,
    ) -> tuple[Part, list[int]]:
        """Return a part without its attachments, and the links that attach them."""
        definition, links = model.definition, model.definition.links
        layers = given
        if overrides := tuple([override for override in definition.layer_overrides if override.pair == pair]):
            values = dict(given) | {override.layer: override.value for override in overrides}
            layers = tuple(item for item in sorted(values.items()) if item[1])
        matching = model.links_of_all(layers)
        roots = [number for number in matching if links[number].kind == "root"]

        own = [definition.default, link] if link else [definition.default]
        disabling = own + [links[number] for number in roots]
        suppressed = {item.layer: item for source in reversed(disabling) for item in source.disabled_layers}
        active = (
            [number for number in matching if links[number].layer not in suppressed]
            if suppressed
            else matching
        )
        acting = [number for number in roots if number in active] if suppressed else roots
        applied = (*own, *[links[number] for number in acting])
        moving = model, path, tuple([number for number in acting if links[number].is_moving])
        if moving not in self._fits:
            self._fits[moving] = fit_of(applied)
        part = Part(
            model, path, link, parent, layers, overrides, tuple(roots), suppressed or _NOTHING, applied,
            fit=self._fits[moving],
            cuts=tuple([cut for source in applied for cut in source.cuts]),
            morphs=morph_lines(*applied) or _NOTHING,
            slots=self._resources.settings.limits.textures,
        )  # fmt: skip
        for item in definition.skipped:
            if not item.value or ((item.layer, item.value) in layers and item.layer not in suppressed):
                part.skipped += (Finding(item.source, item.message),)
        return part, [number for number in active if links[number].kind != "root"] if roots else active


def _wearer_morphs(link: Link, attached: list[Part]) -> dict[str, float]:
    """Return the `Morph` lines of an `Attach` that go to the wearer, as no attached part has the target."""
    own = {slot.name for part in attached for slot in part.model.morphs} if link.morphs else ()
    return {name: weight for name, weight in morph_lines(link).items() if name not in own}


def fit_of(links: Sequence[Link]) -> Fit:
    """Accumulate links, and refuse a product that overflows float32 though each number fits."""
    with np.errstate(over="ignore", invalid="ignore"):
        transform = accumulate(links)
        size, speed = np.abs(transform.matrix).max(), abs(transform.speed)
        if not (size <= LARGEST and 1 / LARGEST <= speed <= LARGEST):
            lines = ", ".join(str(link.source) for link in links)
            raise SprueError(
                f"{lines}: Move, Scale or Speed is too extreme to use", "look for a stray exponent"
            )
    return Fit(transform, frozen(transform.matrix, float), bool(np.linalg.det(transform.matrix) < 0))


def obstacle(resources: Resources, model: Model, link: Link) -> str:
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
