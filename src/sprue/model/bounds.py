"""The swept boxes of a model: around each clip, around them all, and around what it may wear."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from sprue.assets import Clip, Drawable
from sprue.assets.transforms import box_corners, box_of, transform_points
from sprue.core import limits
from sprue.core.arrays import Doubles, frozen
from sprue.core.enums import ACTION, BUILT_IN, STATE
from sprue.core.errors import SprueError
from sprue.meshops.bounds import swept_box, union
from sprue.model.links import Link, accumulate
from sprue.model.model import Model
from sprue.model.resources import Resources
from sprue.model.rig import shared_pose

BoxKey = tuple[int, int]
"""A link and a clip. Either may be `WHOLE`: the model's own mesh, or all of its mapped clips."""

WHOLE = -1

_SAMPLES_PER_SECOND = 60
_POSES_AT_ONCE = 128
_UNARMED, _IDLE = BUILT_IN[STATE]["Unarmed"], BUILT_IN[ACTION]["Idle"]


def padded(box: Doubles) -> Doubles:
    """Add the engine's margin to every side of a (2, 3) box. An empty box stands at the origin."""
    box = box if (box[0] <= box[1]).all() else np.zeros((2, 3))
    margin = max(0.01, 0.001 * float(np.abs(box).max()))
    return np.array([box[0] - margin, box[1] + margin])


def sample_times(clip: Clip) -> Doubles:
    """Return the times at which a clip is measured: each key, each midpoint, and sixty steps a second."""
    steps = math.ceil(_SAMPLES_PER_SECOND * clip.duration)
    limits.MEASURED_POSES.check(steps, f"clip {clip.name!r}")
    keys = np.unique(clip.times)
    within = np.ones(max(len(clip.times) - 1, 0), bool)
    within[np.cumsum(clip.headers[:-1, 3]) - 1] = False
    midpoints = [(keys[1:] + keys[:-1]) / 2, ((clip.times[1:] + clip.times[:-1]) / 2)[within]]
    times = np.concatenate([keys, *midpoints, np.linspace(0, clip.duration, steps + 1)])
    times = np.unique(times.clip(0, clip.duration))
    # A step that falls on a key differs from it only by the rounding of the file's own numbers.
    times = times[(np.diff(times, prepend=-1) > 1e-7) | np.isin(times, keys)]
    limits.MEASURED_POSES.check(len(times), f"clip {clip.name!r}")
    return times


class MeasuredBounds:
    """Measures each of a model's boxes on first use, and rounds it to float32 as the engine does."""

    def __init__(
        self, model: Model, resources: Resources, known: Mapping[BoxKey, Doubles] | None = None
    ) -> None:
        """Start from the `known` boxes, which an earlier `table` gave."""
        self._model = model
        self._resources = resources
        self._boxes = dict(known or {})
        self._mapped = _mapped_clips(model)
        self._posed: tuple[int, list[Doubles]] | None = None
        self._carried: dict[int, Doubles] = {}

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
        return self.clip(self._model.clip_index[choices[0].clip]) if choices else self.aggregate

    def clip(self, clip: int) -> Doubles:
        """Return the box around one of `Model.clips`."""
        return self._box(WHOLE, clip)

    def link(self, link: int, clip: int | None = None) -> Doubles:
        """Return the box around an `Attach` link's child, through one of the parent's clips or all."""
        return self._box(link, WHOLE if clip is None else clip)

    def table(self) -> dict[BoxKey, Doubles]:
        """Return the boxes that a bake keeps: the mesh's and each attachment's, by clip and in all."""
        links = [index for index, link in enumerate(self._model.definition.links) if self._attaches(link)]
        keys = [(link, clip) for clip in (*self._mapped, WHOLE) for link in (WHOLE, *links)]
        return {key: self._box(*key) for key in keys}

    def _attaches(self, link: Link) -> bool:
        """Whether a link attaches a child that loads. One that does not stops only its own outfits."""
        if link.kind == "attach":
            with contextlib.suppress(SprueError):
                return self._resources.model(link.child) is not None
        return False

    def _box(self, link: int, clip: int) -> Doubles:
        if (link, clip) not in self._boxes:
            if clip != WHOLE:
                box = self._measure(link, self._poses(clip))
            else:
                boxes = [self._box(link, mapped) for mapped in self._mapped]
                if link != WHOLE or not boxes:
                    boxes.append(self._measure(link, [self._model.rig.rest_world[None]], at_rest=True))
                box = union(*boxes)
            self._boxes[link, clip] = frozen(box.clip(-3e38, 3e38).astype(np.float32), float)
        return self._boxes[link, clip]

    def _poses(self, clip: int) -> Iterable[Doubles]:
        """Return a clip's poses. A short clip's are kept, since every link is measured through them."""
        if self._posed is None or self._posed[0] != clip:
            if self._model.clips[clip].duration * len(self._model.rig) > 2000:
                return _poses(self._model, clip)
            self._posed = clip, list(_poses(self._model, clip))
        return self._posed[1]

    def _measure(self, index: int, poses: Iterable[Doubles], *, at_rest: bool = False) -> Doubles:
        if index == WHOLE:
            return _mesh_box(_shown(self._model), poses)
        link = self._model.definition.links[index]
        child = self._resources.model(link.child)
        matrix = accumulate([child.definition.default, link]).matrix
        if link.bone:
            if index not in self._carried:
                self._carried[index] = transform_points(matrix, box_corners(self._child_box(child, link)))
            joint = self._model.joint_named(link.bone)
            swept = (box_of(transform_points(world[:, joint], self._carried[index])) for world in poses)
            return padded(union(*swept))
        worn = [shared_pose(child.rig, self._model.rig, world) for world in poses]
        box = _mesh_box(_shown(child, link), [*worn, child.rig.rest_world[None]] if at_rest else worn)
        return padded(box_of(transform_points(matrix, box_corners(box))))

    def _child_box(self, child: Model, link: Link) -> Doubles:
        """Return a child's aggregate box, without what the attaching link hides."""
        drawables = _shown(child, link)
        if drawables == _shown(child):
            return self._resources.bounds(child).aggregate
        boxes = [_mesh_box(drawables, _poses(child, clip)) for clip in _mapped_clips(child)]
        return union(*boxes) if boxes else _mesh_box(drawables, [child.rig.rest_world[None]])


def _mapped_clips(model: Model) -> list[int]:
    return sorted({model.clip_index[anim.clip] for anim in model.definition.anims})


def _shown(model: Model, *attaching: Link) -> list[Drawable]:
    """Return the drawables that no link hides, or all of them if that leaves none."""
    links, drawables = (model.definition.default, *attaching), list(model.mesh.drawables)
    return [d for d in drawables if not any(link.hides(d.name) for link in links)] or drawables


def _poses(model: Model, index: int) -> Iterator[Doubles]:
    """Yield (n, J, 4, 4) joint-to-model matrices at a clip's sample times, a few at a time."""
    clip = model.clips[index]
    times = sample_times(clip)
    step = max(_POSES_AT_ONCE, (1 << 16) // len(model.rig))
    for first in range(0, len(times), step):
        world = clip.pose(model.rig, times[first : first + step], nearest=not model.definition.interpolate)
        yield from np.split(world, range(_POSES_AT_ONCE, len(world), _POSES_AT_ONCE))


def _mesh_box(drawables: list[Drawable], poses: Iterable[Doubles]) -> Doubles:
    return padded(union(*(swept_box(drawables, world) for world in poses)))
