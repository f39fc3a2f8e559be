"""One task of a sprite job: an outfit in one animation, drawn to the bytes of its files by any worker."""

import gc
import itertools
from pathlib import PurePosixPath

import msgspec

from sprue.api.sprites.request import Animation
from sprue.api.sprites.subjects import Models, StoredInstance, StoredModels
from sprue.core.digests import code_digest, digest
from sprue.core.errors import SprueError
from sprue.core.layers import Layers
from sprue.core.names import Names
from sprue.core.output_folder import safe_name
from sprue.core.png import encode_png
from sprue.core.workers import Work
from sprue.rendering.omissions import Omissions
from sprue.rendering.sheets.atlas import Cel, arrange, most_drawn_pixels, too_large
from sprue.rendering.sheets.document import About, Size, describe
from sprue.rendering.sheets.turntable import Contents, Reach, Style, Turntable, timing
from sprue.runtime import Instance
from sprue.scene import Scene, capture, capture_rigs

Files = dict[str, bytes]

BASE = "base"
"""The name of the part that everything else is attached to."""

_OUTFITS_PER_COLLECTION = 16
"""How often to collect old instances. They are large, and Python's collector only counts objects."""


class Job(msgspec.Struct, frozen=True):
    """What every task shares."""

    code: str
    """The `code_digest` of the process that planned the job."""
    models: StoredModels
    instances: list[StoredInstance]
    style: Style
    frame: Reach
    device: str = "cpu"


class Task(msgspec.Struct, frozen=True):
    """One sheet, or with `split` one for each part."""

    instance: int
    """An index of `Job.instances`."""
    title: str
    """The model's path, or the Object's name."""
    stem: str
    """The start of each file's name, which stands for the model and the outfit."""
    layers: Layers
    animation: Animation
    recipe: str

    def file(self, part: str | None) -> str:
        """Return the name of a sheet, without an extension."""
        return ".".join(filter(None, (self.stem, part, self.animation.label)))


class Drawn(msgspec.Struct, frozen=True):
    """What a worker sends back for a task."""

    files: Files
    """The sheets and their JSON, in the order in which to write them."""
    warnings: list[str]


def start(setup: bytes) -> Work:
    """Open an encoded `Job` in a worker, and return the function that does its tasks."""
    job = msgspec.msgpack.decode(setup, type=Job)
    if job.code != code_digest():
        raise SprueError("a worker has another version of Sprue", "install the same one everywhere")
    return working(job, job.models.open())


def working(job: Job, models: Models) -> Work:
    """Return the function from an encoded `Task` to its encoded `Drawn`."""
    worn: Layers = ()
    changes = itertools.count(1)

    def work(message: bytes) -> bytes:
        nonlocal worn
        task = msgspec.msgpack.decode(message, type=Task)
        if task.layers != worn:  # a job never returns to an outfit
            models.forget_outfits()
            worn = task.layers
            if next(changes) % _OUTFITS_PER_COLLECTION == 0:
                gc.collect()
        return msgspec.msgpack.encode(_draw(job, models.build(job.instances[task.instance]), task))

    return work


def start_playing(top: Instance, layers: Layers, animation: Animation, fps: float) -> tuple[int, float]:
    """Dress a copy and start an animation. Return how many frames that takes, and the seconds of each.

    Every joined instance that has the animation plays it, and the longest sets the length.
    """
    top.set_layers(dict(layers))
    length = 0.0
    for part in top.walk():
        if part.request:  # a request that repeats the running loop would not restart it
            _play(part, animation, freeze=True, phase=0.5)
        if _play(part, animation) and part.rate > 0:
            length = max(length, part.duration / part.rate)
    return timing(length, fps, once=animation.once)


def _play(part: Instance, animation: Animation, freeze: bool = False, phase: float = 0.0) -> bool:
    if animation.pair:
        return part.play(*animation.pair, once=animation.once, fade=0, freeze=freeze, phase=phase)
    if animation.clip is None or part.model.find_clip(animation.clip) is None:
        return False
    return part.play_clip(animation.clip, once=animation.once, fade=0, freeze=freeze, phase=phase)


def _draw(job: Job, instance: Instance, task: Task) -> Drawn:
    style, omissions = job.style, Omissions()
    count, seconds = start_playing(instance, task.layers, task.animation, style.fps)
    kind = turntable_on(job.device)
    sheets = {
        part: _Sheet(kind(instance, style, contents), style, task.file(part))
        for part, contents in sheet_contents(instance, style).items()
    }
    for first in range(0, count, kind.moments_at_once):
        scenes = []
        for step in range(first, min(first + kind.moments_at_once, count)):
            instance.update(seconds if step else 0.0)
            scenes.append(capture(instance))
            omissions.add(scenes[-1])
        for sheet in sheets.values():
            sheet.add_moments(scenes)
    # No pixel is ever cut off, even if a pose between the measured ones leaves the job's frame.
    frame = job.frame
    for sheet in sheets.values():
        frame = frame.joined(sheet.reach)
    about = About(
        model=task.title,
        layers=dict(task.layers),
        animation=task.animation.name,
        loop=not task.animation.once,
        directions=style.directions,
        camera_angle=style.camera_angle,
        pixels_per_unit=style.pixels_per_unit,
        origin=(frame.left, frame.up),
        parts=tuple(f"{task.file(part)}.json" for part in sheets if part),
        recipe=task.recipe,
    )
    files: Files = {}
    for part, sheet in reversed(sheets.items()):  # the base's JSON comes last, and vouches for the rest
        files |= sheet.files(frame, seconds, task.animation.label, msgspec.structs.replace(about, part=part))
    return Drawn(files, list(omissions.warnings()))


def turntable_on(device: str) -> type[Turntable]:
    """Return the kind of turntable that draws on a device."""
    if device == "cpu":
        return Turntable
    from sprue.gpu.pictures import GpuTurntable

    return GpuTurntable


def sheet_contents(top: Instance, style: Style) -> dict[str | None, Contents]:
    """Return what each sheet of a task shows, by the name of its part. Without `split` that is `None`."""
    if not style.split:
        return {None: Contents(shadow=style.shadow)}
    names = Names([BASE, "shadow"])
    parts: dict[str | None, Contents] = {}
    for number, rig in enumerate(capture_rigs(top)):
        stem = safe_name(PurePosixPath(rig.part.model.path).stem)
        parts[names.claim(stem) if parts else BASE] = Contents(number)
    return parts | ({"shadow": Contents(body=False, shadow=True)} if style.shadow else {})


class _Sheet:
    """Gathers the cels of one sheet."""

    def __init__(self, turntable: Turntable, style: Style, name: str) -> None:
        self._turntable, self._most, self._name = turntable, style.max_size, name
        self._moments: list[list[Cel]] = []
        self._area = 0

    def add_moments(self, scenes: list[Scene]) -> None:
        for cels in self._turntable.draw_all(scenes):
            self._moments.append(cels)
            self._area += sum(cel.color.size // 4 for cel in cels)
            if self._area > most_drawn_pixels(self._most):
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
