"""One task of a sprite job: an outfit in one animation, to the bytes of its files. Any worker can do it."""

import gc
import itertools
import posixpath
from pathlib import Path

import msgspec

from sprue.api.sprites.request import Motion
from sprue.api.target import Target
from sprue.core.errors import SprueError
from sprue.core.layers import Layers
from sprue.core.names import Names
from sprue.core.output_folder import safe_name
from sprue.core.png import encode_png
from sprue.core.workers import Work
from sprue.library import Library
from sprue.pack.bundle import Bundle
from sprue.pack.digests import code_digest, digest
from sprue.rendering.sheets.atlas import Cel, arrange, too_large
from sprue.rendering.sheets.document import About, Size, describe
from sprue.rendering.sheets.turntable import Layer, Reach, Style, Turntable, timing
from sprue.runtime import Instance

Files = dict[str, bytes]

BASE = "base"
"""The part that everything else is attached to."""

_OUTFITS_PER_COLLECTION = 16
"""Instances refer to themselves, and Python's collector goes by how many objects wait, not by their size."""


class Job(msgspec.Struct, frozen=True):
    """What every task shares."""

    code: str
    """`code_digest` where the job was planned."""
    bundle: Bundle
    model: str | None
    object: str | None
    seed: str
    """In decimal, since it may be wider than 64 bits."""
    values: tuple[tuple[str, str], ...]
    style: Style
    frame: Reach


class Task(msgspec.Struct, frozen=True):
    """One sheet, or with `split` one for each part."""

    stem: str
    """The model's and the outfit's share of the file names."""
    layers: Layers
    motion: Motion
    recipe: str

    def file(self, part: str | None) -> str:
        """The name of a sheet, without an extension."""
        return ".".join(filter(None, (self.stem, part, self.motion.label)))


def start(setup: bytes) -> Work:
    """Open a `Job`. What it returns takes a `Task`, and gives its `Files` in the order to write them in."""
    job = msgspec.msgpack.decode(setup, type=Job)
    if job.code != code_digest():
        raise SprueError("a worker has another version of Sprue", "install the same one everywhere")
    subject = Target(Library(Path(), job.bundle.open()), job.model, job.object, int(job.seed), job.values)
    return working(job, subject)


def working(job: Job, subject: Target) -> Work:
    """As `start`, with the subject that the job was planned on."""
    worn: Layers = ()
    changes = itertools.count(1)

    def work(message: bytes) -> bytes:
        nonlocal worn
        task = msgspec.msgpack.decode(message, type=Task)
        if task.layers != worn:  # a job never returns to an outfit
            subject.library.context.forget_outfits()
            worn = task.layers
            if next(changes) % _OUTFITS_PER_COLLECTION == 0:
                gc.collect()
        return msgspec.msgpack.encode(_draw(job, subject, task))

    return work


def dressed(subject: Target, layers: Layers, motion: Motion, fps: float) -> tuple[Instance, int, float]:
    """A fresh instance at the start of an animation, how many frames that takes, and the seconds of each.

    Every part of an Object that has the animation plays it, and the longest sets the length.
    """
    top = subject.instance()
    top.set_layers(dict(layers))
    length = 0.0
    for part in top.walk():
        if motion.pair:
            plays = part.play(*motion.pair, once=motion.once, fade=0)
        elif motion.clip is not None and part.model.find_clip(motion.clip) is not None:
            plays = part.play_clip(motion.clip, once=motion.once, fade=0)
        else:
            plays = False
        if plays and part.rate > 0:
            length = max(length, part.duration / part.rate)
    return top, *timing(length, fps, once=motion.once)


def _draw(job: Job, subject: Target, task: Task) -> Files:
    style = job.style
    instance, count, seconds = dressed(subject, task.layers, task.motion, style.fps)
    layers = _split(instance, style) if style.split else {None: Layer(shadow=style.shadow)}
    takes = {
        part: _Take(Turntable(instance, style, layer), style, task.file(part))
        for part, layer in layers.items()
    }
    for step in range(count):
        instance.update(seconds if step else 0.0)
        for take in takes.values():
            take.shoot()
    # No pixel is ever cut off, even if a pose between the measured ones leaves the job's frame.
    frame = job.frame
    for take in takes.values():
        frame = frame.joined(take.reach)
    about = About(
        model=subject.name,
        layers=dict(task.layers),
        animation=task.motion.name,
        loop=not task.motion.once,
        directions=style.directions,
        camera_angle=style.camera_angle,
        pixels_per_unit=style.pixels_per_unit,
        origin=(frame.left, frame.up),
        parts=tuple(f"{task.file(part)}.json" for part in takes if part),
        recipe=task.recipe,
    )
    files: Files = {}
    for part, take in reversed(takes.items()):  # the base's JSON comes last, and vouches for the rest
        files |= take.files(frame, seconds, task.motion.label, msgspec.structs.replace(about, part=part))
    return files


def _split(top: Instance, style: Style) -> dict[str | None, Layer]:
    def only(owner: Instance, part: int) -> Layer:
        return Layer(lambda instance, span: instance is owner and span.part == part)

    names = Names([BASE, "shadow"])
    layers: dict[str | None, Layer] = {}
    for instance in top.walk():
        for index, part in enumerate(instance.outfit.parts):
            stem = posixpath.splitext(posixpath.basename(part.model.path))[0]
            layers[names.claim(safe_name(stem)) if layers else BASE] = only(instance, index)
    return layers | ({"shadow": Layer(body=False, shadow=True)} if style.shadow else {})


class _Take:
    """The cels of one sheet."""

    def __init__(self, studio: Turntable, style: Style, name: str) -> None:
        self._studio, self._most, self._name = studio, style.max_size, name
        self._moments: list[list[Cel]] = []
        self._area = 0

    def shoot(self) -> None:
        cels = self._studio.shoot()
        self._moments.append(cels)
        self._area += sum(cel.color.size // 4 for cel in cels)
        if self._area > 4 * self._most**2:  # repeated frames share a place, but memory must have a bound
            raise too_large(self._name, self._most)

    @property
    def reach(self) -> Reach:
        corners = [
            (c.x, c.y, c.x + c.color.shape[1], c.y + c.color.shape[0]) for m in self._moments for c in m
        ]
        left, top, right, bottom = zip(*corners, strict=True)
        return Reach(-min(left), -min(top), max(right), max(bottom))

    def files(self, frame: Reach, seconds: float, tag: str, about: About) -> Files:
        by_direction = (cel for run in zip(*self._moments, strict=True) for cel in run)
        cels = [Cel(cel.x + frame.left, cel.y + frame.up, cel.color, cel.depth) for cel in by_direction]
        atlas, image = arrange(cels, self._most, self._name), f"{self._name}.png"
        files = {image: encode_png(atlas.paint([cel.color for cel in cels], 0), fast=True)}
        if depths := [cel.depth for cel in cels if cel.depth is not None]:
            about = msgspec.structs.replace(about, depth_image=f"{self._name}.depth.png")
            files[f"{self._name}.depth.png"] = encode_png(atlas.paint(depths, 255), fast=True)
        about = msgspec.structs.replace(about, images={name: digest(data) for name, data in files.items()})
        document = describe(cels, atlas, Size(*frame.size), seconds, tag, image, about)
        return files | {f"{self._name}.json": document.encode()}
