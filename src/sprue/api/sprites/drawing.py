"""One task of a sprite job: an outfit in one animation, drawn to the bytes of its files by any worker."""

import gc
import itertools
from functools import reduce
from pathlib import PurePosixPath

import msgspec
from msgspec import UNSET

from sprue.api.sprites.marks import Recorder
from sprue.api.sprites.playback import Playback
from sprue.api.sprites.request import Animation
from sprue.api.sprites.sheet import Files, Sheet, reach_of
from sprue.api.sprites.subjects import Models, StoredInstance, StoredModels
from sprue.core.digests import code_digest
from sprue.core.errors import SprueError
from sprue.core.layers import Layers
from sprue.core.names import Names
from sprue.core.output_folder import safe_name
from sprue.core.workers import Work
from sprue.rendering.omissions import Omissions
from sprue.rendering.sheets.document import About, Marks, Reel, Size
from sprue.rendering.sheets.style import Style, hex_of
from sprue.rendering.sheets.turntable import Contents, Reach, Turntable
from sprue.runtime import Instance
from sprue.scene import Scene, capture, capture_rigs

BASE = "base"
"""The name of the part that everything else is attached to."""
SHADOW = "shadow"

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
    """One sheet, with those of its parts and its shadow if they have their own."""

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


def _draw(job: Job, instance: Instance, task: Task) -> Drawn:
    style, omissions, kind = job.style, Omissions(), turntable_on(job.device)
    playback = Playback(instance, task.layers, task.animation, style)
    recorder, scenes, cycle = Recorder(playback, style), list[Scene](), list[Scene]()
    sheets = {
        part: Sheet(kind(instance, style, contents), task.file(part))
        for part, contents in sheet_contents(instance, style).items()
    }
    for step in playback.frames():
        recorder.note()
        scenes.append(capture(instance))
        omissions.add(scenes[-1])
        if len(scenes) == kind.moments_at_once or step == playback.count - 1:
            for sheet in sheets.values():
                sheet.add_moments(scenes)
            if style.inks and not task.animation.once:
                cycle += scenes
            scenes = []
    for sheet in sheets.values():
        sheet.close_loop(cycle)
    travel, cels = recorder.finish(), {part: sheet.cels for part, sheet in sheets.items()}
    # No pixel is ever cut off, even if a pose between the measured ones leaves the job's frame.
    frame = reduce(Reach.joined, map(reach_of, cels.values()), job.frame)
    about = About(
        model=task.title,
        layers=dict(task.layers),
        animation=task.animation.name,
        loop=not task.animation.once,
        directions=style.directions,
        camera_angle=style.camera_angle,
        pixels_per_unit=style.pixels_per_unit,
        origin=(frame.left, frame.up),
        parts=tuple(f"{task.file(part)}.json" for part in sheets) if style.split else (),
        recipe=task.recipe,
        shadow_sheet=f"{task.file(SHADOW)}.json" if style.shadow_sheet else UNSET,
        palette=tuple(map(hex_of, style.inks.palette)) if style.inks else UNSET,
        travel=travel or UNSET,
    )
    files: Files = {}
    for part, sheet in reversed(sheets.items()):  # the main JSON comes last, and vouches for the rest
        marks = list(recorder.marks(about.origin)) if part in (None, BASE) else [Marks()] * len(cels[part])
        reel = Reel(cels[part], marks, Size(*frame.size), playback.seconds, task.animation.label)
        files |= sheet.files(reel, msgspec.structs.replace(about, part=part))
    return Drawn(files, list(omissions.warnings()))


def turntable_on(device: str) -> type[Turntable]:
    """Return the kind of turntable that draws on a device."""
    if device == "cpu":
        return Turntable
    from sprue.gpu.pictures import GpuTurntable

    return GpuTurntable


def sheet_contents(top: Instance, style: Style) -> dict[str | None, Contents]:
    """Return what each sheet of a task shows, by the name of its part. The whole model's is `None`."""
    shadow: dict[str | None, Contents] = {SHADOW: Contents(body=False, shadow=True)} if style.shadow else {}
    if not style.split:
        return {None: Contents(), **shadow} if style.shadow_sheet else {None: Contents(shadow=style.shadow)}
    names = Names([BASE, SHADOW])
    parts: dict[str | None, Contents] = {}
    for number, rig in enumerate(capture_rigs(top)):
        stem = safe_name(PurePosixPath(rig.part.model.path).stem)
        parts[names.claim(stem) if parts else BASE] = Contents(number)
    return parts | shadow
