"""The swept boxes of a model: around each clip, around them all, and around what it may wear.

They include morph targets, at the weights of files, clips, and the `Morph` lines that are always active.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import lru_cache
from itertools import chain, islice

import numpy as np

from sprue.assets import Clip, Drawable, Skeleton
from sprue.assets.transforms import box_corners, box_of, transform_points
from sprue.core.arrays import Doubles, frozen
from sprue.core.enums import ACTION, BUILT_IN, STATE
from sprue.meshops.bounds import SweptWeights, swept_box, union
from sprue.model.definition import Definition
from sprue.model.links import Link, accumulate, hiding_item, morph_lines
from sprue.model.model import Model
from sprue.model.poses import sampled_poses, sampled_weights
from sprue.model.resources import Resources
from sprue.model.rig import shared_pose

BoxKey = tuple[int, int]
"""A link and a clip. Either may be `WHOLE`: the model's own mesh, or all of its mapped clips."""

WHOLE = -1

_ByName = Mapping[str, float | Doubles]
"""Morph weights by their name alone. See `SweptWeights`."""

_KEPT_BATCHES = 8
_KEPT_SHAPES = 32
_RESTING_BATCH = 128
_UNARMED, _IDLE = BUILT_IN[STATE]["Unarmed"], BUILT_IN[ACTION]["Idle"]


def padded(box: Doubles) -> Doubles:
    """Add the engine's margin to every side of a (2, 3) box. An empty box stands at the origin."""
    box = box if (box[0] <= box[1]).all() else np.zeros((2, 3))
    margin = max(0.01, 0.001 * float(np.abs(box).max()))
    return np.array([box[0] - margin, box[1] + margin])


def own_boxes_key(definition: Definition) -> Hashable:
    """Return a value that is equal for two models of one tree only if their `table` of boxes is."""
    enabled = frozenset(item.mesh for link in _own_links(definition) for item in link.enabled_meshes)
    hidden = frozenset(item.mesh for item in definition.default.disabled_meshes), enabled
    mapped = frozenset((anim.clip, anim.reversed) for anim in definition.anims)
    clips = definition.extra_clips, definition.retargets
    shape = hidden, frozenset(morph_lines(definition.default).items())
    return definition.mesh, mapped, clips, definition.mounts, shape, definition.interpolate


class Sweeper:
    """The slow part of measuring, in NumPy."""

    def poses(self, clip: Clip, rig: Skeleton, *, nearest: bool, as_engine: bool) -> Iterator[Doubles]:
        """Yield what `sampled_poses` does, in batches of any size."""
        return sampled_poses(clip, rig, nearest=nearest, as_engine=as_engine)

    def box(self, drawables: Sequence[Drawable], poses: Iterable[Doubles], weights: SweptWeights) -> Doubles:
        """Return what `swept_box` does."""
        return swept_box(drawables, poses, weights)


class MeasuredBounds:
    """Measures each of a model's boxes on first use, and rounds it to float32 as the engine does."""

    _sweeper = Sweeper()

    def __init__(
        self,
        model: Model,
        resources: Resources,
        known: Mapping[BoxKey, Doubles] | None = None,
        morphs: Mapping[str, float] = {},
    ) -> None:
        """Start from the `known` boxes, which an earlier `table` gave. `morphs` is as in `with_morphs`."""
        self._model = model
        self._resources = resources
        self._boxes = dict(known or {})
        self._mapped = _mapped_clips(model)
        self._posed: tuple[int, list[Doubles]] | None = None
        self._carried: dict[int, Doubles] = {}
        self._given, self._fixed = dict(morphs), morph_lines(model.definition.default) | dict(morphs)
        self._reshaped = lru_cache(_KEPT_SHAPES)(
            lambda items: MeasuredBounds(model, resources, None, dict(items))
        )

    @property
    def aggregate(self) -> Doubles:
        """The box around every mapped clip, or around the rest pose if there is none."""
        return self._box(WHOLE, WHOLE)

    @property
    def view(self) -> Doubles:
        """The box of `Unarmed:Idle`, else of the first `Idle`, the first mapping, or the rest pose."""
        anims = self._model.definition.anims
        idles = [anim for anim in anims if anim.pair[1] == _IDLE]
        choices = [*(anim for anim in idles if anim.pair[0] == _UNARMED), *idles, *anims]
        return self.clip(self._model.measured_clip(choices[0])) if choices else self.aggregate

    def clip(self, clip: int) -> Doubles:
        """Return the box around one of `Model.measured_clips`."""
        return self._box(WHOLE, clip)

    def link(self, link: int, clip: int | None = None) -> Doubles:
        """Return the box around an `Attach` link's child, through one of the parent's clips or all."""
        return self._box(link, WHOLE if clip is None else clip)

    def swept_by(self, sweeper: Sweeper) -> "MeasuredBounds":
        """Return the same boxes, of which another sweeper measures those that are still unknown."""
        other = copy(self)
        other._sweeper = sweeper
        return other

    def with_morphs(self, weights: Mapping[str, float]) -> "MeasuredBounds":
        """Return the boxes that the model has while these weights overrule its clips and `Morph` lines."""
        return self._reshaped(frozenset(weights.items())) if weights else self

    def table(self) -> dict[BoxKey, Doubles]:
        """Return the boxes that a bake keeps: the model's own, by mapped clip and in all.

        A link has a box for every clip, of which a game needs few, so those are left to their first use.
        """
        return {(WHOLE, clip): self._box(WHOLE, clip) for clip in (*self._mapped, WHOLE)}

    def _box(self, link: int, clip: int) -> Doubles:
        if (link, clip) not in self._boxes:
            if clip != WHOLE:
                box = self._measure(link, clip, self._poses(clip))
            else:
                boxes = [self._box(link, mapped) for mapped in self._mapped]
                if link != WHOLE or not boxes:
                    boxes.append(self._measure(link, WHOLE, [self._model.rig.rest_world[None]]))
                box = union(*boxes)
            self._boxes[link, clip] = frozen(box.clip(-3e38, 3e38).astype(np.float32), float)
        return self._boxes[link, clip]

    def _poses(self, clip: int) -> Iterable[Doubles]:
        """Return a clip's poses. A short clip's are kept, since every link is measured through them."""
        if self._posed is None or self._posed[0] != clip:
            poses = self._sampled(self._model, clip)
            first = list(islice(poses, _KEPT_BATCHES))
            if len(first) == _KEPT_BATCHES:
                return chain(first, poses)
            self._posed = clip, first
        return self._posed[1]

    def _measure(self, index: int, clip: int, poses: Iterable[Doubles]) -> Doubles:
        """Measure a link or the model through the poses of a clip, or with `WHOLE` at rest."""
        weights = _weights(self._model, clip, self._resources, self._fixed)
        if index == WHOLE:
            return self._mesh_box(_shown(self._model), poses, weights)
        link = self._model.definition.links[index]
        child = self._resources.model(link.child)
        matrix = accumulate([child.definition.default, link]).matrix
        led = {slot.name: weights[slot[:2]] for slot in reversed(self._model.morphs)}
        led |= morph_lines(self._model.definition.default, child.definition.default, link) | self._given
        led = {slot.name: led[slot.name] for slot in child.morphs if slot.name in led}
        if link.bone:
            if index not in self._carried or led:
                self._carried[index] = transform_points(
                    matrix, box_corners(self._child_box(child, link, led))
                )
            joint = self._model.joint_named(link.bone)
            swept = (box_of(transform_points(world[:, joint], self._carried[index])) for world in poses)
            return padded(union(*swept))
        exact = self._model.definition.exact_hierarchy
        worn = (shared_pose(child.rig, self._model.rig, world, exact=exact) for world in poses)
        worn_poses = [*worn, child.rig.rest_world[None]] if clip == WHOLE else worn
        box = self._mesh_box(_shown(child, link), worn_poses, _weights(child, WHOLE, self._resources, led))
        return padded(box_of(transform_points(matrix, box_corners(box))))

    def _child_box(self, child: Model, link: Link, led: _ByName) -> Doubles:
        """Return a child's aggregate box, without what the attaching link hides.

        The child's clips are measured at the first of the weights that it is `led` to, and its rest pose at
        all of them.
        """
        drawables, resources = _shown(child, link), self._resources
        if drawables == _shown(child) and not led:
            return resources.bounds(child).aggregate
        firsts = {name: np.asarray(weight).item(0) for name, weight in led.items()}
        boxes = [
            self._mesh_box(drawables, self._sampled(child, clip), _weights(child, clip, resources, firsts))
            for clip in _mapped_clips(child)
        ]
        count, rest = max(map(np.size, led.values()), default=1), child.rig.rest_world
        if count > 1 or not boxes:
            resting = (
                rest[None].repeat(len(some), 0)
                for some in np.array_split(range(count), count // _RESTING_BATCH + 1)
            )
            boxes.append(self._mesh_box(drawables, resting, _weights(child, WHOLE, resources, led)))
        return union(*boxes)

    def _sampled(self, model: Model, clip: int) -> Iterator[Doubles]:
        return self._sweeper.poses(model.measured_clips[clip], model.rig, **_sampling(model, self._resources))

    def _mesh_box(
        self, drawables: list[Drawable], poses: Iterable[Doubles], weights: SweptWeights
    ) -> Doubles:
        return padded(self._sweeper.box(drawables, poses, weights))


def _mapped_clips(model: Model) -> list[int]:
    return sorted(set(map(model.measured_clip, model.definition.anims)))


def _shown(model: Model, *attaching: Link) -> list[Drawable]:
    """Return the drawables that can show, or all of them if there is none."""
    links, drawables = [*_own_links(model.definition), *attaching], list(model.mesh.drawables)
    return [d for d in drawables if not hiding_item(d.name, (links[0], *attaching), links)] or drawables


def _own_links(definition: Definition) -> list[Link]:
    """Return the default link, and then each `Root` link that has an `EnableMesh`."""
    return [definition.default, *(k for k in definition.links if k.enabled_meshes and k.kind == "root")]


def _sampling(model: Model, resources: Resources) -> dict[str, bool]:
    """Say how to sample. For a box, the engine interpolates even if the model plays the nearest key."""
    as_engine = resources.settings.flags.engine_sampling
    return {"nearest": not (model.definition.interpolate or as_engine), "as_engine": as_engine}


def _weights(model: Model, clip: int, resources: Resources, given: _ByName) -> SweptWeights:
    """Return the weight of each of a model's targets in a clip's poses, or with `WHOLE` at rest."""
    is_played = clip != WHOLE and model.morphs
    played = sampled_weights(model.measured_clips[clip], **_sampling(model, resources)) if is_played else {}
    return {s[:2]: given.get(s.name, played.get(s[:2], s.weight)) for s in model.morphs}
