"""A sprite job before any drawing: how large it is, the one frame that it fits, and what workers need."""

import logging
import math
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product

import msgspec
import numpy as np

from sprue.api.sprites.drawing import Job, Task, dressed
from sprue.api.sprites.request import Motion, Request, choices_of, motions_of, style_of
from sprue.api.target import Target
from sprue.assets.transforms import box_corners
from sprue.core import limits
from sprue.core.errors import LimitError, SprueError
from sprue.core.layers import Layers, value_names
from sprue.core.output_folder import safe_name
from sprue.core.wording import counted
from sprue.library import Library
from sprue.model import Model
from sprue.pack.bundle import Bundler
from sprue.pack.digests import code_digest, digest
from sprue.rendering.sheets.turntable import Reach
from sprue.runtime import Instance
from sprue.runtime.fonline import sprite_rects

_SHEETS_WORTH_A_NOTICE = 2000


class Plan:
    """Making one dresses every outfit in every animation, so faults show before anything is drawn."""

    def __init__(self, subject: Target, request: Request) -> None:
        library = subject.library
        self.style = style_of(request, library.settings)
        self.name = safe_name(subject.object or posixpath.splitext(posixpath.basename(subject.name))[0])
        self.warnings = _SaidOnce()
        engine = msgspec.structs.replace(
            library.settings.engine,
            camera_angle=self.style.camera_angle,
            pixels_per_unit=self.style.pixels_per_unit,
        )
        self._bundler = Bundler(library.resources, msgspec.structs.replace(library.settings, engine=engine))
        self.subject = replace(subject, library=Library(library.root, self._bundler))
        with self.warnings:
            models = [part.model for part in self.subject.instance().walk()]
            self._choices = choices_of(request, models[0], library.resources)
            self.motions = motions_of(request, subject, models)
            self.outfits = math.prod(map(len, self._choices.values()))
            self.frames, self._frame = 0, Reach(0, 0, 1, 1)
            self._has_faces = False
            self._survey()
            _warn_if_lying(models[0])

    def __str__(self) -> str:
        sizes = (
            (self.outfits, "outfit"),
            (len(self.motions), "animation"),
            (len(self.style.directions), "direction"),
        )
        width, height = self.frame.size
        return (
            f"{' × '.join(counted(*size) for size in sizes)}: "
            f"{counted(self.frames, 'frame')} of {width} × {height} pixels"
        )

    @property
    def frame(self) -> Reach:
        """Around every outfit in every animation, with sides that are multiples of 16."""
        (width, height), frame = self._frame.size, self._frame
        step = sprite_rects.SIZE_STEP
        return frame._replace(right=frame.right + -width % step, down=frame.down + -height % step)

    @cached_property
    def job(self) -> Job:
        """What every worker is sent."""
        subject = self.subject
        for path in self._bundler.tree.paths(".lua") if subject.object else ():
            self._bundler.carry(path)
        bundle = self._bundler.bundle(listing=bool(subject.object))
        who = subject.model, subject.object, str(subject.seed), subject.values
        return Job(code_digest(), bundle, *who, self.style, self.frame)

    @cached_property
    def setup(self) -> bytes:
        """The job, as it is sent."""
        return msgspec.msgpack.encode(self.job)

    def tasks(self) -> Iterator[Task]:
        """Outfit by outfit. They are made as they are asked for, so their number costs no memory."""
        job = digest(self.setup)
        for layers in self._outfits():
            stem = ".".join(filter(None, (self.name, self._label(layers))))
            for motion in self.motions:
                yield Task(stem, layers, motion, digest(job, msgspec.json.encode([layers, motion])))

    def _outfits(self) -> Iterator[Layers]:
        for values in product(*self._choices.values()):
            yield tuple(item for item in zip(self._choices, values, strict=True) if item[1])

    def _label(self, layers: Layers) -> str:
        """`3-2_5-1`, or `weapon-sword` with the names of `sprue.toml`. Any doubt is settled by a digest."""
        settings, words = self._bundler.settings, []
        for layer, value in layers:
            layer_name = next(
                (name for name, names in settings.layers.items() if names.index == layer), layer
            )
            value_name = next((name for name, v in value_names(settings, layer).items() if v == value), value)
            words.append(f"{layer_name}-{value_name}")
        label = "_".join(words)
        names = [name.casefold() for layer, _ in layers for name in value_names(settings, layer)]
        if not label or (label == safe_name(label) and len(set(names)) == len(names)):
            return label
        return f"{safe_name(label)}-{digest(repr(layers))[:8]}"

    def _survey(self) -> None:
        sheets = self.outfits * len(self.motions)
        limits.SHEETS.check(sheets, self.subject.name)
        if sheets > _SHEETS_WORTH_A_NOTICE:
            logging.getLogger("sprue").info("Measuring %s", counted(sheets, "sheet"))
        for layers in self._outfits():
            self.subject.library.context.forget_outfits()
            for motion in self.motions:
                self._measure(layers, motion)
        if not self._has_faces:
            hint = "if it holds only clips, name it in an Anim of a description"
            raise SprueError(f"{self.subject.name} has no faces to draw", hint)
        (width, height), most = self.frame.size, limits.FRAME_SIDE.most
        if max(width, height) > most:
            raise LimitError(
                f"{self.subject.name} needs frames of {width:,} × {height:,} pixels; the limit is {most:,}",
                f"lower --scale, which is now {self.style.pixels_per_unit:g} pixels to a unit of the model",
            )

    def _measure(self, layers: Layers, motion: Motion) -> None:
        instance, count, seconds = dressed(self.subject, layers, motion, self.style.fps)
        frames = count * len(self.style.directions)
        limits.SHEET_FRAMES.check(frames, f"{motion.name} of {self.subject.name}")
        self.frames += frames
        self._take_along(instance)
        parts = (part for joined in instance.walk() for part in joined.outfit.parts)
        self._has_faces = self._has_faces or any(part.model.mesh.triangle_count for part in parts)
        instance.shadow &= self.style.shadow
        self._frame = self._frame.joined(_reach(sprite_rects.tight_rectangle(instance)))
        for step in range(count) if _outgrows_boxes(instance) else ():
            instance.update(seconds if step else 0.0)
            self._frame = self._frame.joined(_posed_frame(instance))

    def _take_along(self, top: Instance) -> None:
        """Models are bundled as they are asked for. Cuts and textures are asked for only by drawing."""
        for part in (part for instance in top.walk() for part in instance.outfit.parts):
            for cut in part.cuts:
                self._bundler.asset(cut.file)
            for drawable, surface in zip(part.model.mesh.drawables, part.surfaces, strict=True):
                for key in filter(None, (surface.textures(material)[0] for material in drawable.materials)):
                    self._bundler.carry(key)


def _warn_if_lying(model: Model) -> None:
    """A description turns its mesh for itself."""
    if model.path == model.definition.mesh and (up := model.mesh.axes[1]) != "+Y":
        message = "%s has %s up, and is drawn with +Y up; see [convert] in sprue.toml"
        logging.getLogger("sprue").warning(message, model.path, up)


def _outgrows_boxes(top: Instance) -> bool:
    """The engine's boxes know nothing of an Object's parts, nested attachments, or what changes a child."""
    children = top.outfit.parts[1:]
    return bool(top.joined) or any(
        len(part.path) > 1 or part.roots or any(clip.duration for clip in part.model.clips)
        for part in children
    )


def _posed_frame(top: Instance) -> Reach:
    """Around everything as it is now, at every facing."""
    transform = top.outfit.parts[0].transform._replace(rotation=np.eye(4), scale=np.eye(4))
    boxes = np.array([instance.bounds() for instance in top.walk()])
    corners = box_corners(boxes).reshape(-1, 3) - transform.translation[:3, 3]
    return _reach(
        sprite_rects.padded(
            sprite_rects.swept_extent(corners, transform, 1, top.context.settings.engine, top.shadow)
        )
    )


def _reach(rectangle: sprite_rects.Rectangle) -> Reach:
    left, top, width, height = rectangle
    return Reach(-left, -top, left + width, top + height)


class _SaidOnce:
    """While it is entered, the log says nothing twice. A job dresses one model many times."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def __enter__(self) -> None:
        logging.getLogger("sprue").addFilter(self._is_new)

    def __exit__(self, *failure: object) -> None:
        logging.getLogger("sprue").removeFilter(self._is_new)

    def _is_new(self, record: logging.LogRecord) -> bool:
        count = len(self._said)
        self._said.add(record.getMessage())
        return len(self._said) > count
