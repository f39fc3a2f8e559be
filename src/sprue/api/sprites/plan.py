"""A sprite job before any drawing: how large it is, the one frame that it fits, and what workers need."""

import logging
import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np

from sprue.api.sprites.drawing import Job, Task
from sprue.api.sprites.looks import PixelArtRequest
from sprue.api.sprites.marks import joint_owners
from sprue.api.sprites.members import Member, members_of
from sprue.api.sprites.playback import Playback
from sprue.api.sprites.request import Animation, SheetRequest
from sprue.api.sprites.subjects import ModelRecorder, Named
from sprue.api.sprites.swatches import colours_of
from sprue.api.sprites.trial import refuse_overflow
from sprue.assets.transforms import box_corners
from sprue.core import limits
from sprue.core.arguments import about
from sprue.core.digests import code_digest, digest
from sprue.core.errors import LimitError, SprueError
from sprue.core.printable import printable
from sprue.core.suggest import nearest_or_all
from sprue.core.wording import counted
from sprue.model import sprite_frame
from sprue.rendering.sheets.ramps import choose_inks
from sprue.rendering.sheets.style import Style
from sprue.rendering.sheets.turntable import Reach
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


class Plan:
    """The sheets of a job. It must be measured before anything is drawn."""

    def __init__(self, instances: list[Named], request: SheetRequest, style: Style, device: str) -> None:
        self.style, self.device, self.models = style, device, ModelRecorder(style)
        self.members, self._request = list(members_of(instances, request, style, self.models)), request
        self._names = list(
            dict.fromkeys(found.name for member in self.members for found in member.animations)
        )
        request.check_once(self._names)
        self.sheet_count = sum(member.outfit_count * len(member.animations) for member in self.members)
        limits.SHEETS.check(self.sheet_count, self.members[0].title)
        self._frames, self._reach = 0, Reach(0, 0, 1, 1)
        self._tried: dict[tuple[int, Animation], int] = {}
        """For each member and animation, the untrimmed pixels of the largest sheet that passed a trial."""
        self._travels: dict[tuple[int, Animation], bool] = {}
        self._morph_names: dict[str, None] = {}
        self._joint_names: dict[str, None] = {}

    def measure(self, pixel_art: PixelArtRequest | None) -> JobSize:
        """Try every outfit in every animation, so that faults show now. Choose pixel art's colours."""
        if self.sheet_count > _SHEETS_WORTH_A_NOTICE:
            _log.info("Measuring %s", counted(self.sheet_count, "sheet"))
        for index, member in enumerate(self.members):
            self._survey(index, member)
        style, title = self.style, self.members[0].title
        with about("morphs"):
            for name in self._request.morphs:
                morph_named(name, title, self._morph_names)
        for name in style.sockets:
            if name not in self._joint_names:
                message = f"`sockets`: {title} and what it wears have no joint {name!r}"
                raise SprueError(message, nearest_or_all(name, self._joint_names))
        if pixel_art:
            colours = np.concatenate(
                [each for member in self.members for each in colours_of(member, self.models)]
            )
            inks = choose_inks(colours, pixel_art.palette, style.outline, unlit=style.unlit)
            self.style = msgspec.structs.replace(style, inks=inks)
        outfits = sum(member.outfit_count for member in self.members)
        return JobSize(outfits, len(self._names), len(style.directions), self._frames, self.frame.size)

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

    def _survey(self, index: int, member: Member) -> None:
        has_faces = False
        for layers in member.outfits():
            self.models.forget_outfits()
            stem = member.stem(layers)
            for animation in member.animations:
                copy = self.models.build(member.instance)
                self._measure(copy, member, Task(index, member.title, stem, layers, animation, ""))
                self._morph_names |= {name: None for joined in copy.walk() for name in joined.morph_names}
                self._joint_names |= dict.fromkeys(joint_owners(copy) if self.style.sockets else ())
                parts = (part for joined in copy.walk() for part in joined.outfit.parts)
                has_faces = has_faces or any(part.model.mesh.triangle_count for part in parts)
        if not has_faces:
            hint = "if it holds only clips, name it in an Anim of a description"
            raise SprueError(f"{member.title} has no faces to draw", hint)

    def _measure(self, copy: Instance, member: Member, task: Task) -> None:
        playback = Playback(copy, task.layers, task.animation, self.style)
        frames = playback.count * len(self.style.directions)
        limits.SHEET_FRAMES.check(frames, f"{task.animation.name} of {task.title}")
        self._frames += frames
        self.models.record(copy)
        copy.shadow &= self.style.shadow
        if (key := (task.instance, task.animation)) not in self._travels:
            self._travels[key] = self._check_travel(playback, task)
        reach = None
        if not self._travels[key]:  # its boxes would be as long as its path
            reach = self._widen(None, sprite_rects.tight_rectangle(copy), task.title)
            self._try_out(member, task, frames, reach)
        if reach is None or _outgrows_boxes(copy):
            for _ in playback.frames():
                reach = self._widen(reach, _posed_rectangle(copy), task.title)
            assert reach
            self._try_out(member, task, frames, reach)

    def _check_travel(self, playback: Playback, task: Task) -> bool:
        """Return whether travel is taken out of an animation. Warn of a loop that leaves its pivot."""
        if self.style.in_place:
            return playback.distance() is not None
        scale = self.style.pixels_per_unit
        pixels = 0 if task.animation.once else (playback.distance(1 / scale) or 0) * scale
        if pixels >= 1:
            _log.warning(
                "%s of %s leaves its pivot by %s in each loop, and snaps back; "
                "use `in_place` to keep it there, or `once` if it is no loop",
                *(printable(task.animation.name), printable(task.title), counted(round(pixels), "pixel")),
            )
        return False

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
        may_overflow = max(reach.size) > self.style.max_size or pixels > limits.SHEET_PIXELS.most
        if may_overflow and pixels > self._tried.get(key, 0):
            refuse_overflow(self.models.build(member.instance), task, self.style)
            self._tried[key] = pixels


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
