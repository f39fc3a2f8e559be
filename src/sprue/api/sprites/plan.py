"""A sprite job before any drawing: how large it is, the one frame that it fits, and what workers need."""

import logging
import math
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import product
from typing import NamedTuple

import msgspec
import numpy as np

from sprue.api.sprites.drawing import Job, Task, start_playing
from sprue.api.sprites.request import Animation, SheetRequest
from sprue.api.sprites.subjects import ModelRecorder, Named, StoredInstance
from sprue.api.sprites.trial import refuse_overflow
from sprue.api.wording import layer_names
from sprue.assets.transforms import box_corners
from sprue.core import limits
from sprue.core.arguments import about
from sprue.core.digests import code_digest, digest
from sprue.core.errors import LimitError, SprueError
from sprue.core.layers import Layers, value_names
from sprue.core.names import Names
from sprue.core.output_folder import safe_name
from sprue.core.printable import printable
from sprue.core.settings import Settings
from sprue.core.wording import counted
from sprue.model import sprite_frame
from sprue.rendering.sheets.atlas import capacity
from sprue.rendering.sheets.turntable import Reach, Style
from sprue.runtime import Instance
from sprue.runtime.fonline import sprite_rects
from sprue.runtime.morphs import morph_named

_SHEETS_WORTH_A_NOTICE = 2000
_log = logging.getLogger("sprue")


class JobSize(NamedTuple):
    """How much a sprite job draws. `str` gives it as one line."""

    outfits: int
    animations: int
    directions: int
    frames: int
    frame_size: tuple[int, int]
    """The width and height of an untrimmed frame."""

    def __str__(self) -> str:
        factors = map(counted, self[:3], ("outfit", "animation", "direction"))
        width, height = self.frame_size
        return f"{' × '.join(factors)}: {counted(self.frames, 'frame')} of {width} × {height} pixels"


class Member(NamedTuple):
    """One instance of the subject, with what is drawn of it."""

    title: str
    """The model's path, or the Object's name."""
    name: str
    """The start of each file's name."""
    instance: StoredInstance
    choices: dict[int, list[int]]
    """The values of each layer, in ascending order of layer. Every combination is an outfit."""
    animations: list[Animation]
    settings: Settings

    @property
    def outfit_count(self) -> int:
        return math.prod(map(len, self.choices.values()))

    def outfits(self) -> Iterator[Layers]:
        for values in product(*self.choices.values()):
            yield tuple(item for item in zip(self.choices, values, strict=True) if item[1])

    def stem(self, layers: Layers) -> str:
        """Return the start of the name of each of an outfit's files."""
        return ".".join(filter(None, (self.name, _label(self.settings, layers))))


class Plan:
    """A measured job. Making one tries every outfit in every animation, so faults show before drawing."""

    def __init__(
        self, instances: list[Named], request: SheetRequest, style: Style, device: str = "cpu"
    ) -> None:
        self.style, self.device, self.models = style, device, ModelRecorder(style)
        self.members = list(self._members(instances, request))
        names = list(dict.fromkeys(found.name for member in self.members for found in member.animations))
        request.check_once(names)
        self.sheet_count = sum(member.outfit_count * len(member.animations) for member in self.members)
        limits.SHEETS.check(self.sheet_count, self.members[0].title)
        if self.sheet_count > _SHEETS_WORTH_A_NOTICE:
            _log.info("Measuring %s", counted(self.sheet_count, "sheet"))
        self._frames, self._reach = 0, Reach(0, 0, 1, 1)
        self._tried: dict[tuple[int, Animation], int] = {}
        """For each member and animation, the untrimmed pixels of the largest sheet that passed a trial."""
        self._morph_names: dict[str, None] = {}
        for index, member in enumerate(self.members):
            self._survey(index, member)
        with about("morphs"):
            for name in request.morphs:
                morph_named(name, self.members[0].title, self._morph_names)
        outfits = sum(member.outfit_count for member in self.members)
        self.size = JobSize(outfits, len(names), len(self.style.directions), self._frames, self.frame.size)

    @property
    def frame(self) -> Reach:
        """The frame around every outfit in every animation, with sides that are multiples of 16."""
        (width, height), reach, step = self._reach.size, self._reach, sprite_frame.SIZE_STEP
        return reach._replace(right=reach.right + -width % step, down=reach.down + -height % step)

    @cached_property
    def job(self) -> Job:
        """What every task shares."""
        instances = [member.instance for member in self.members]
        return Job(code_digest(), self.models.stored(), instances, self.style, self.frame, self.device)

    @cached_property
    def setup(self) -> bytes:
        """The job as it is sent to workers."""
        return msgspec.msgpack.encode(self.job)

    def tasks(self) -> Iterator[Task]:
        """Yield the tasks, outfit by outfit."""
        job = digest(self.setup)
        for index, member in enumerate(self.members):
            for layers in member.outfits():
                stem = member.stem(layers)
                for animation in member.animations:
                    recipe = digest(job, msgspec.json.encode([index, layers, animation]))
                    yield Task(index, member.title, stem, layers, animation, recipe)

    def _members(self, instances: list[Named], request: SheetRequest) -> Iterator[Member]:
        """Yield the members. Those of one model share a name, unless they would wear the same outfits."""
        taken, names, wearers = Names(), dict[tuple[str, int], str](), dict[tuple[str, Layers], set[int]]()
        for title, stem, instance, owner in instances:
            varied = request.varied_layers(instance)
            kept = tuple(item for item in instance.outfit.layers if item[0] not in varied)
            if id(owner) in (owners := wearers.setdefault((title, kept), set())):
                continue  # a crowd's outfits may differ only in the layers that are varied
            owners.add(id(owner))
            if (key := (title, len(owners))) not in names:
                names[key] = taken.claim(safe_name(stem))
            choices = dict(sorted(({layer: [value] for layer, value in kept} | varied).items()))
            animations, model = request.animations(title, instance), instance.model
            if model.is_bare and (up := model.mesh.axes[1]) != "+Y":
                message = "%s has %s up, and is drawn with +Y up; see [convert] in sprue.toml"
                _log.warning(message, printable(model.path), up)
            stored = self.models.store(instance, request.morphs)
            yield Member(title, names[key], stored, choices, animations, instance.context.settings)

    def _survey(self, index: int, member: Member) -> None:
        has_faces = False
        for layers in member.outfits():
            self.models.forget_outfits()
            stem = member.stem(layers)
            for animation in member.animations:
                copy = self.models.build(member.instance)
                self._measure(copy, member, Task(index, member.title, stem, layers, animation, ""))
                self._morph_names |= {name: None for joined in copy.walk() for name in joined.morph_names}
                parts = (part for joined in copy.walk() for part in joined.outfit.parts)
                has_faces = has_faces or any(part.model.mesh.triangle_count for part in parts)
        if not has_faces:
            hint = "if it holds only clips, name it in an Anim of a description"
            raise SprueError(f"{member.title} has no faces to draw", hint)

    def _measure(self, copy: Instance, member: Member, task: Task) -> None:
        count, seconds = start_playing(copy, task.layers, task.animation, self.style.fps)
        frames = count * len(self.style.directions)
        limits.SHEET_FRAMES.check(frames, f"{task.animation.name} of {task.title}")
        self._frames += frames
        self.models.record(copy)
        copy.shadow &= self.style.shadow
        reach = self._widen(None, sprite_rects.tight_rectangle(copy), task.title)
        self._try_out(member, task, frames, reach)
        if _outgrows_boxes(copy):
            for step in range(count):
                copy.update(seconds if step else 0.0)
                reach = self._widen(reach, _posed_rectangle(copy), task.title)
            self._try_out(member, task, frames, reach)

    def _widen(self, reach: Reach | None, rectangle: sprite_frame.Rectangle, title: str) -> Reach:
        """Return a sheet's frame with a rectangle added, and add that to the job's frame too."""
        left, top, width, height = rectangle
        added = Reach(-left, -top, left + width, top + height)
        self._reach = self._reach.joined(added)
        (width, height), most = self.frame.size, limits.FRAME_SIDE.most
        if max(width, height) > most:
            raise LimitError(
                f"{title} needs frames of {width:,} × {height:,} pixels; the limit is {most:,}",
                f"lower `scale`, which is now {self.style.pixels_per_unit:g} pixels to a unit of the model",
            )
        return added.joined(reach or added)

    def _try_out(self, member: Member, task: Task, frames: int, reach: Reach) -> None:
        """Refuse a sheet that does not fit. Trials take time, so an animation has one only as it grows."""
        key, pixels = (task.instance, task.animation), frames * math.prod(reach.size)
        if frames > capacity(reach.size, self.style.max_size) and pixels > self._tried.get(key, 0):
            refuse_overflow(partial(self.models.build, member.instance), task, self.style)
            self._tried[key] = pixels


def _label(settings: Settings, layers: Layers) -> str:
    """Name an outfit, as `3-2_5-1` or `weapon-sword`. A digest is added if two might share a name."""
    words = []
    for layer, value in layers:
        layer_name, value_name = layer_names(settings, layer, value)
        words.append(f"{layer_name or layer}-{value_name or value}")
    label = "_".join(words)
    names = [name.casefold() for layer, _ in layers for name in value_names(settings, layer)]
    if not label or (label == safe_name(label) and len(set(names)) == len(names)):
        return label
    return f"{safe_name(label)}-{digest(repr(layers))[:8]}"


def _outgrows_boxes(top: Instance) -> bool:
    """Return whether anything is joined, turned, nested or changing, which the engine's boxes leave out."""
    changing = (
        len(part.path) > 1 or part.roots or any(clip.duration for clip in part.model.clips)
        for part in top.outfit.parts[1:]
    )
    return bool(top.joined) or any(changing) or any(part.snapshot().turns for part in top.parts)


def _posed_rectangle(top: Instance) -> sprite_frame.Rectangle:
    """Return the rectangle around everything as it is posed now, at every facing."""
    transform = top.outfit.parts[0].transform._replace(rotation=np.eye(4), scale=np.eye(4))
    boxes = np.array([instance.bounds() for instance in top.walk()])
    corners = box_corners(boxes).reshape(-1, 3) - transform.translation[:3, 3]
    engine = top.context.settings.engine
    return sprite_frame.padded(sprite_frame.swept_extent(corners, transform, 1, engine, top.shadow))
