"""Every part that a model can wear, with the conditions under which it is worn and its links apply.

It is `Composer` for all layer values at once, and must agree with that.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sprue.animation.state import MixerState, Playhead
from sprue.core import limits
from sprue.core.arrays import frozen
from sprue.core.diagnostics import Finding
from sprue.core.errors import LimitError, SprueError
from sprue.exporting.layers.cases import Cases, Condition, gathered, pick, within, without_overruled
from sprue.exporting.losses import Loss
from sprue.model import Link, Model, parent_reference
from sprue.outfit.compose import Fit, LinkPath, Outfit, Part, fit_of, obstacle
from sprue.outfit.morphs import morph_sources
from sprue.outfit.rest_pose import followed_joints, rest_pose
from sprue.scene import PosedRig


@dataclass(frozen=True, eq=False)
class Wearable:
    """A part, with all that layer values can do to it."""

    part: Part
    """The part with only its own two links applied, and the fit that the subject's layer values give."""
    wearer: "Wearable | None"
    worn: Condition
    applied: Cases[Link]
    """The links that can change it, in their order. Each applies while its condition holds."""
    roots: Cases[Link]
    """Its `Root` links, each with the condition that it matches. That is enough for it to hide meshes."""
    fits: Cases[Fit]

    def overrides(self, drawable: int, slot: int | None) -> Cases[str | None]:
        """Return what replaces a drawable's texture in a slot, or its effect for the slot `None`."""
        name = self.part.model.mesh.drawables[drawable].name
        cases: list[tuple[Condition, str | None]] = [(self.worn, None)]
        for condition, link in self.applied:
            for line in (line for line in link.overrides if line.slot == slot and line.mesh in ("", name)):
                if not line.from_parent:
                    cases.append((condition, line.name))
                elif self.wearer:
                    cases += within(condition, self.wearer._handed_down(parent_reference(line.name), slot))
        return without_overruled(tuple(cases))

    @cached_property
    def morph_lines(self) -> dict[str, Cases[float]]:
        """The weights that `Morph` lines give to targets of the part, and of all that it carries."""
        found = dict(self.wearer.morph_lines) if self.wearer else {}
        for condition, link in self.applied:
            for line in link.morphs:
                found[line.name] = (*found.get(line.name, ()), (condition, line.weight))
        return found

    def _handed_down(self, wanted: str | None, slot: int | None) -> Cases[str]:
        """Return what a `Parent` in an attachment's line stands for."""
        for number, mesh in enumerate(self.part.model.mesh.drawables):
            if wanted in ("", mesh.name):
                own = mesh.shown_materials[0].texture if slot == 0 and len(mesh.triangles) else None
                return tuple((when, key) for when, new in self.overrides(number, slot) if (key := new or own))
        return ()


class Wardrobe:
    """All that one instance can wear."""

    def __init__(self, worn: tuple[PosedRig, ...]) -> None:
        """`worn` is the instance, followed by what it wears now."""
        self._worn = {rig.part.path: rig for rig in worn}
        self.top, self.resources = worn[0], worn[0].context.resources
        self.layers = self.top.part.layers
        """The layer values that it has now."""
        self.wearables: list[Wearable] = []
        """Every part that can be worn, depth first from the top model."""
        self.losses: list[Loss] = []
        """The attachments that cannot be worn."""
        self._add(self.top.part.model, (), None, None, Condition())
        self.outfit = Outfit(tuple(each.part for each in self.wearables), self.top.outfit.layers)
        """All parts at once, which no layer values would give."""

    def posed_rigs(self) -> Iterator[PosedRig]:
        """Yield the rig of each part. One that is not worn now stands as a new one would."""
        top, parts = self.top, self.outfit.parts
        for number, (part, sources) in enumerate(zip(parts, morph_sources(parts), strict=True)):
            weights = {s: top.set_morphs.get(s.name, source.slot.weight) for s, source in sources.items()}
            rig = self._worn.get(part.path) or self._unworn(number)
            yield replace(rig, outfit=self.outfit, part=part, parent=part.parent, morph_weights=weights)

    def _unworn(self, number: int) -> PosedRig:
        part = self.outfit.parts[number]
        wearer = self.outfit.parts[part.parent or 0].model
        state, time = MixerState(), 0.0
        for anim in part.model.definition.anims[:1]:
            clip = part.model.clip_index[anim.clip]
            state = MixerState({0: (Playhead(part.model.clip_names[clip], freeze=True),)})
            time = part.model.clips[clip].duration * anim.reversed
        return replace(
            self.top,
            parent_joint=wearer.joint_named(part.bone) if part.bone else 0,
            shared_joints=frozen(followed_joints(part, wearer), np.int32),
            base=frozen(part.matrix, np.float32),
            matrices=frozen(self.top.matrices[0] @ rest_pose(self.outfit.parts, number), np.float32),
            state=state,
            time=time,
            visible_groups=part.model.visibility.rest,
        )

    def _add(
        self, model: Model, path: LinkPath, link: Link | None, parent: int | None, worn: Condition
    ) -> None:
        """Append a part, and all that it can carry."""
        limits.ATTACHMENT_DEPTH.check(len(path), model.path)
        limits.ATTACHMENTS.check(len(self.wearables), model.path)
        own = (model.definition.default, link) if link else (model.definition.default,)
        matching, active = _link_conditions(model, own, worn)
        links = model.definition.links
        applied = (
            *((worn, each) for each in own),
            *((condition, links[number]) for condition, number in active if links[number].kind == "root"),
        )
        moves = gathered(worn, [case for case in applied if case[1].is_moving], model.path)
        fits = tuple((condition, fit_of(moving)) for condition, moving in moves)
        part = Part(
            model, path, link, parent, (), (), (), {}, own, pick(fits, self.layers) or fits[0][1], (), {},
            slots=self.resources.settings.limits.textures,
            particles=tuple(number for _, number in active if links[number].kind == "particles"),
        )  # fmt: skip
        children = [
            (condition, number, child)
            for condition, number in active
            if links[number].kind == "attach" and (child := self._attachment(model, links[number]))
        ]
        # The `Morph` lines of an `Attach` go to the wearer if the attachment has no such target.
        for condition, number, child in children:
            has = {slot.name for slot in child.morphs}
            if lines := tuple(line for line in links[number].morphs if line.name not in has):
                applied += ((condition, Link("root", links[number].source, morphs=lines)),)
        roots = tuple((condition, links[n]) for condition, n in matching if links[n].kind == "root")
        index, wearer = len(self.wearables), None if parent is None else self.wearables[parent]
        self.wearables.append(Wearable(part, wearer, worn, applied, roots, fits))
        for condition, number, child in children:
            self._add(child, (*path, number), links[number], index, condition)

    def _attachment(self, wearer: Model, link: Link) -> Model | None:
        """Return the model that a link attaches, or record why it cannot."""
        try:
            if not (problem := obstacle(self.resources, wearer, link)):
                return self.resources.model(link.child)
        except LimitError:
            raise
        except SprueError as error:
            problem = error.message
        finding = Finding(link.source, f"{link.child} is left out: {problem}", "see `sprue check`")
        self.losses.append(("export-part-left-out", finding))
        return None


def _link_conditions(model: Model, own: tuple[Link, ...], worn: Condition) -> tuple[Cases[int], Cases[int]]:
    """Return the numbers of a model's links, with when each matches, and again with when each is active."""
    links = model.definition.links
    chosen = sorted((link.layer, link.value, number) for number, link in enumerate(links) if link.value)
    matching = within(worn, ((Condition(frozenset([(layer, value)])), n) for layer, value, n in chosen))
    never = {item.layer for link in own for item in link.disabled_layers}
    bars: dict[int, set[tuple[int, int]]] = {}
    for root in (links[number] for _, number in matching if links[number].kind == "root"):
        for item in root.disabled_layers:
            bars.setdefault(item.layer, set()).add((root.layer, root.value))
    active = tuple(
        (both, number)
        for condition, number in matching
        if (layer := links[number].layer) not in never
        and (both := condition.along_with(Condition(bars=frozenset(bars.get(layer, ())))))
    )
    return matching, active
