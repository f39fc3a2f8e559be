"""Why each part of an outfit is shown or hidden, with the line that decides it."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from sprue import entities
from sprue.api import wording
from sprue.core.diagnostics import Finding, Source
from sprue.core.enums import pair_name
from sprue.core.wording import counted, listed
from sprue.model import DisabledLayer, DisabledMesh, Link
from sprue.outfit.compose import Part
from sprue.outfit.covers import covered_parts
from sprue.runtime import Instance

_MOST_VALUES = 24

Kind = Literal[
    "object",
    "part",
    "model",
    "animation",
    "drawable",
    "layer",
    "root",
    "particles",
    "cut",
    "cover",
    "skipped",
]
State = Literal["shown", "hidden", "note"]


class Entry(msgspec.Struct, frozen=True):
    """One thing in an outfit, and why it is as it is."""

    kind: Kind
    name: str
    state: State
    detail: str
    source: Source | None = None
    """The line that brings it or, if it is hidden, the one that hides it."""
    children: tuple["Entry", ...] = ()


def explain(subject: "Instance | entities.Entity") -> Entry:
    """Return a tree of what is shown or hidden now, and why. An Entity's parts stand under their hosts."""
    if isinstance(subject, Instance):
        return _Explainer(subject).model(0)
    detail = f"{counted(len(subject.parts), 'part')}, seed {subject.seed}"
    return Entry("object", subject.name, "shown", detail, subject.type.source, _carried_by(subject, ""))


def _carried_by(entity: "entities.Entity", host: str) -> tuple[Entry, ...]:
    parts = (part for part in entity.parts.values() if (part.at or "").partition(".")[0] == host)
    return tuple(_part(entity, part) for part in parts)


def _part(entity: "entities.Entity", part: "entities.Part") -> Entry:
    worn, declared = _Explainer(part.instance).model(0), entity.type.parts.get(part.name)
    facts = [
        f"Model {part.model.name}",
        f"at {part.at}" if part.at else "",
        part.mesh or "no mesh",
        f"one of {len(part.variants)} variants" if len(part.variants) > 1 else "",
    ]
    return replace(
        worn,
        kind="part",
        name=part.name,
        detail=listed(facts),
        source=declared.source if declared and not part.attached else None,
        children=(*worn.children, *_carried_by(entity, part.name)),
    )


class _Explainer:
    """Explains the outfit of one instance. A part goes by its number in that outfit."""

    def __init__(self, wearer: Instance) -> None:
        outfit = wearer.outfit
        self._settings, self._outfit, self._wearer = wearer.context.settings, outfit, wearer
        self._numbers = {part.path: number for number, part in enumerate(outfit.parts)}
        self._triangles: Counter[tuple[int, int]] = Counter()
        """The number of triangles in each drawable of each part, after covers and cuts."""
        for geometry in wearer.context.outfits.geometry(outfit):
            for span in geometry.ranges:
                self._triangles[span.part, span.drawable] += span.faces.stop - span.faces.start
        self._covered = covered_parts(outfit, wearer.context.resources)
        self._showing = {(span.part, span.drawable) for batch in wearer.batches for span in batch.ranges}

    def model(self, number: int) -> Entry:
        part = self._outfit.parts[number]
        definition, link = part.model.definition, part.link
        facts = [
            *((wording.placement(link), wording.numbers(link)) if link else ()),
            definition.mesh if definition.mesh != definition.path else "",
            wording.numbers(definition.default),
        ]
        if not number:
            facts.append(f"{counted(sum(self._triangles[key] for key in self._showing), 'triangle')} in all")
        by_layer = {item.source for item in definition.skipped if item.value}
        by_layer |= {other.source for other in definition.links}
        children = (
            *self._animation(number),
            *(self._drawable(number, index) for index in range(len(part.model.mesh.drawables))),
            *(_skipped(finding) for finding in part.skipped if finding.source not in by_layer),
            *self._layers(part),
        )
        source = link.source if link else None
        return Entry("model", definition.path, "shown", listed(facts), source, children)

    def _animation(self, number: int) -> Iterator[Entry]:
        model, enums = self._outfit.parts[number].model, self._settings.enums
        if not model.clips:
            return
        request, clip = self._wearer.request, self._wearer.parts[number].clip
        pair = request.pair if request else next(iter(model.anims), None)
        anim = pair and (model.lookup(pair) if request else model.anims[pair])
        if pair and anim:
            facts = [
                f"clip {anim.clip.name!r} of {anim.clip.file}",
                "reversed" * anim.reversed,
                f"AnimSpeed {anim.speed:g}" * (anim.speed != 1),
                "" if request else "frozen at its start",
            ]
            alias = f", an alias of {pair_name(enums, anim.pair)}" if anim.pair != pair else ""
            yield Entry("animation", pair_name(enums, pair) + alias, "note", listed(facts), anim.source)
        elif pair:
            yield Entry("animation", pair_name(enums, pair), "note", "has no Anim here")
        elif clip is not None:
            file = [*model.clip_index][model.clip_named(clip)].file
            borrowed = file in model.definition.retargeted_files
            yield Entry("animation", clip, "note", "a clip, by name" + f", retargeted from {file}" * borrowed)

    def _drawable(self, number: int, index: int) -> Entry:
        part, left = self._outfit.parts[number], self._triangles[number, index]
        drawable, surface = part.model.mesh.drawables[index], part.surfaces[index]
        name, whole = drawable.name or "(unnamed)", len(drawable.triangles)
        if item := part.hidden.get(index):
            reason = f"DisableMesh {item.mesh or 'All'} on {self._owner(part, item)}"
            return Entry("drawable", name, "hidden", reason, item.source)
        covers, covered = self._covers(number, index)
        cuts = tuple(
            Entry("cut", cut.file, "note", f"cuts with {listed(cut.shapes)}", cut.source)
            for cutter in self._outfit.parts
            for cut in cutter.cuts
            if part.tag in cut.layers and cut.shapes and left != whole - covered
        )
        edits = (*covers, *cuts)
        if not left:
            reason = "all of it is covered" if covered == whole else "all of it is cut away"
            return Entry("drawable", name, "hidden", reason, edits[0].source if edits else None, edits)
        if (number, index) not in self._showing:
            return Entry("drawable", name, "hidden", *self._group_reason(number, index))
        materials = drawable.shown_materials
        causes = " and ".join(cause for cause, own in (("covers", covers), ("cuts", cuts)) if own)
        facts = [
            counted(left, "triangle") + f" after {causes}, from {whole:,}" * bool(edits),
            *(key for material in materials for key in surface.textures(material)),
            surface.effect,
        ]
        return Entry("drawable", name, "shown", listed(facts), None, edits)

    def _covers(self, number: int, index: int) -> tuple[tuple[Entry, ...], int]:
        """Return an entry for each garment that hides faces of a drawable, and their total number."""
        if number not in self._covered:
            return (), 0
        garments, hiding = self._covered[number].garments, self._covered[number].drawables[index]
        hidden = self._outfit.parts[number].model.mesh.drawables[index].triangles[hiding.faces]
        touched = np.asarray(hiding.garments[:, hidden].any(2))
        entries = []
        for (garment, cover), own in zip(garments, touched, strict=True):
            if own.any():
                shared = int((own & (touched.sum(0) > 1)).sum())
                path, detail = self._outfit.parts[garment].model.path, counted(int(own.sum()), "triangle")
                detail += f", {shared:,} with others" * bool(shared)
                entries.append(Entry("cover", path, "note", f"covers {detail}", cover.source))
        return tuple(entries), len(hidden)

    def _group_reason(self, number: int, index: int) -> tuple[str, Source]:
        part, sidecars = self._wearer.parts[number], self._settings.visibility
        definition = part.model.definition
        sidecar = sidecars.get(definition.path) or sidecars.get(definition.mesh)
        when = "at rest" if part.clip is None else f"at {part.time:g} s of clip {part.clip!r}"
        reason = f"visibility group {part.model.visibility.groups[index]} is off {when}"
        return reason, Source(sidecar.file if sidecar else definition.mesh)

    def _layers(self, part: Part) -> Iterator[Entry]:
        """Yield the layers that mean something to a part. The top model also lists the unused ones."""
        definition, given = part.model.definition, dict(self._outfit.layers)
        known = {*part.model.layer_values, *(item.layer for item in definition.skipped if item.value)}
        strays = {layer for layer, _ in self._outfit.unused_layers} if part.link is None else set()
        forced = {override.layer: override for override in part.overrides}
        for layer in sorted((given.keys() | forced.keys()) & (known | strays)):
            if (override := forced.get(layer)) and override.value != given.get(layer, 0):
                label = wording.layer_label(self._settings, layer, given.get(layer) or override.value)
                reason = f"AnimLayerValue of {pair_name(self._settings.enums, override.pair)} sets it to"
                state: State = "hidden" if layer in given else "note"
                yield Entry("layer", label, state, f"{reason} {override.value}", override.source)
            if value := dict(part.layers).get(layer):
                yield self._layer(part, layer, value)

    def _layer(self, part: Part, layer: int, value: int) -> Entry:
        definition, label = part.model.definition, wording.layer_label(self._settings, layer, value)
        children = (
            *(self._link(part, number) for number in part.model.links_of(layer, value)),
            *(
                _skipped(Finding(item.source, item.message))
                for item in definition.skipped
                if (item.layer, item.value) == (layer, value)
            ),
        )
        if item := part.suppressed.get(layer):
            reason = f"DisableLayer {layer} on {self._owner(part, item)}"
            return Entry("layer", label, "hidden", reason, item.source, children)
        if children:
            return Entry("layer", label, "note", "", None, children)
        values = [str(other) for other in part.model.layer_values.get(layer, ())]
        others = f"it has {', '.join(values[:_MOST_VALUES])}{', …' * (len(values) > _MOST_VALUES)}"
        reason = f"{definition.path} has no link for this " + (f"value; {others}" if values else "layer")
        return Entry("layer", label, "hidden", reason)

    def _link(self, part: Part, number: int) -> Entry:
        link = part.model.definition.links[number]
        if (child := self._numbers.get((*part.path, number))) is not None:
            return self.model(child)
        off = link.layer in part.suppressed
        if link.kind == "root":
            disables = link.disabled_layers or link.disabled_meshes
            detail = "its layer is off" + ", yet its disables apply" * bool(disables)
            return Entry("root", "Root", "note", detail if off else wording.changes(link), link.source)
        kind: Kind = "particles" if link.kind == "particles" else "model"
        if number in part.particles:
            return Entry(kind, link.child, "shown", f"particles {wording.placement(link)}", link.source)
        reasons = (finding.message for finding in part.skipped if finding.source == link.source)
        reason = next(reasons, "its layer is off").removeprefix(f"{link.child} is ")
        return Entry(kind, link.child, "hidden", reason, link.source)

    def _owner(self, part: Part, item: DisabledLayer | DisabledMesh) -> str:
        """Name the link that a `DisableLayer` or `DisableMesh` stands on."""
        definition = part.model.definition
        links: list[Link | None] = [definition.default, part.link, *(definition.links[n] for n in part.roots)]
        owner = next(
            link for link in links if link and item in (*link.disabled_layers, *link.disabled_meshes)
        )
        return wording.link_label(self._settings, owner)


def _skipped(finding: Finding) -> Entry:
    return Entry("skipped", "left out", "hidden", finding.message, finding.source)
