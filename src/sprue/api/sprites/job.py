"""`sprites`: plans a job, hands out its tasks, and writes what comes back. Workers touch no file."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from sprue.api.devices import DEVICES, checked_device
from sprue.api.logged import collected_warnings
from sprue.api.sprites import cluster, drawing
from sprue.api.sprites.drawing import BASE, Drawn, Task
from sprue.api.sprites.folder import is_finished, refuse_namesakes, write_for_godot
from sprue.api.sprites.plan import JobSize, Plan
from sprue.api.sprites.request import SheetRequest, checked_morphs
from sprue.api.sprites.subjects import named_instances
from sprue.core import arguments, limits
from sprue.core import workers as pool
from sprue.core.arguments import Progress, real, switch, whole
from sprue.core.errors import UsageError
from sprue.core.files import AnyPath
from sprue.core.output_folder import output_folder
from sprue.core.wording import counted
from sprue.rendering.sheets.turntable import Style
from sprue.scene import Subject

Name = str | int
_MOST_ON_A_GPU = 4
"""Each worker takes memory on the card, and they share it in turns."""
_log = logging.getLogger("sprue")


class SpriteReport(NamedTuple):
    """What a sprite job did. The parts of one outfit in one animation count as one sheet."""

    folder: Path | None
    """The folder of the sheets, or `None` after a dry run."""
    sheets: tuple[Path, ...]
    """The JSON file of each sheet; with `split`, that of its base."""
    drawn: int
    kept: int
    """How many sheets an earlier run had finished."""
    plan: JobSize
    warnings: tuple[str, ...]

    def __str__(self) -> str:
        kept = f"; {self.kept:,} finished before" if self.kept else ""
        return (
            f"Drew {counted(self.drawn, 'sheet')} into {self.folder}{kept}" if self.folder else str(self.plan)
        )


def sprites(
    subject: Subject,
    out: AnyPath | None,
    *,
    layers: Mapping[Any, Name | Iterable[Name]] | Literal["all"] | None = None,
    morphs: Mapping[str, float] | None = None,
    anims: Iterable[tuple[Name, Name] | str] | None = None,
    clips: Iterable[str] | None = None,
    once: Iterable[str | tuple[str, str]] | bool = False,
    directions: int = 8,
    first_direction: float | None = None,
    fps: float = 12,
    camera_angle: float | None = None,
    scale: float | None = None,
    shadow: bool = False,
    split: bool = False,
    max_size: int = 8192,
    device: str = "cpu",
    workers: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> SpriteReport:
    """Draw a sheet for each outfit and animation of a subject, except those that `out` has already.

    Args:
        subject: An `Instance`, an `Entity`, a `Crowd` (each outfit that is worn) or a list of them. Copies
            are drawn, with the same outfit, joined instances, turned joints, forced groups, speed and scale.
        out: A folder that is new, empty, or holds only sheets. A dry run needs none.
        layers: For each layer to vary, a value, a list of values or "all"; or "all" for every layer. Each
            combination is an outfit. Other layers stay as the subject wears them.
        morphs: Weights by name, as `set_morph` gives them. A name may be one that only some outfits have.
        anims: Mapped pairs, as `[("Unarmed", "Walk")]`. With neither `anims` nor `clips`, every mapped
            pair is drawn, or else every clip.
        clips: Clips by name.
        once: The names of the animations that do not loop, with wildcards; or `True` for all.
        directions: How many, evenly spaced and clockwise.
        first_direction: Degrees; 0 faces away from the viewer. By default 180, or 30 for 6 directions.
        fps: Frames a second. It is adjusted slightly, so that a whole number of frames fills each clip.
        camera_angle: Degrees; 0 is from the side and 90 from above. By default the project's.
        scale: Pixels to a unit of the model. By default the project's.
        shadow: Whether to draw the shadow on the ground.
        split: Whether each attachment gets a sheet of its own, with depth.
        max_size: The longest side of a sheet, in pixels.
        device: Where to draw: "cpu", or "gpu", which needs the extra `gpu` on every worker.
        workers: How many processes draw. By default one for each core, or at most four on a GPU.
        scheduler: The address of a Dask scheduler to draw on, as "tcp://host:8786".
        dry_run: Whether only to measure the job.
        progress: Called with the number of sheets that are finished, and their total.

    Raises:
        UsageError: An argument is wrong. Nothing has been written.
        LimitError: The job or one of its sheets is too large.
        SprueError: A name is unknown, the content is faulty, or `out` cannot take the sheets.
    """
    dry_run = switch(dry_run, "dry_run")
    folder = None if dry_run and out is None else arguments.folder(out, "out", existing=False)
    workers, progress = arguments.worker_count(workers), arguments.progress_callback(progress)
    scheduler = None if scheduler is None else arguments.text(scheduler, "scheduler")
    is_here = scheduler is None and not dry_run
    device = checked_device(device) if is_here else arguments.one_of(device, "device", DEVICES)
    workers = workers or (min(pool.core_count(), _MOST_ON_A_GPU) if device == "gpu" else None)
    once = ["*"] * once if isinstance(once, bool) else _listed(once, "once") or []
    request = SheetRequest(
        layers, _listed(anims, "anims"), _listed(clips, "clips"), once, checked_morphs(morphs)
    )
    with collected_warnings() as warnings:
        if not (instances := list(named_instances(subject))):
            raise UsageError("`subject` has a crowd with no members")
        engine = instances[0].instance.context.settings.engine
        angle = engine.camera_angle if camera_angle is None else camera_angle
        style = Style(
            directions=_directions(directions, first_direction),
            camera_angle=real(angle, "camera_angle", -90, 90),
            pixels_per_unit=real(engine.pixels_per_unit if scale is None else scale, "scale", 1e-6, 1e6),
            fps=real(fps, "fps", 0.01, 1000),
            shadow=switch(shadow, "shadow"),
            split=switch(split, "split"),
            max_size=whole(max_size, "max_size", 1, limits.IMAGE_SIDE.most),
        )
        plan = Plan(instances, request, style, device)
        if folder is None or dry_run:
            return SpriteReport(None, (), 0, 0, plan.size, tuple(warnings))
        _log.info("%s", plan.size)
        tasks = list(plan.tasks())
        kept = _draw_sheets(plan, tasks, folder, workers, scheduler, progress)
    sheets = tuple(folder / _main_file(plan, task) for task in tasks)
    return SpriteReport(folder, sheets, len(sheets) - kept, kept, plan.size, tuple(warnings))


def _draw_sheets(
    plan: Plan, tasks: list[Task], out: Path, workers: int | None, scheduler: str | None, progress: Progress
) -> int:
    """Draw the sheets that a folder lacks, and return how many it had."""
    with ExitStack() as stack:
        folder = stack.enter_context(output_folder(out, "sprites"))
        namesakes = {member.name: member for member in plan.members}
        for member in namesakes.values():
            refuse_namesakes(folder, member)
        client = None if scheduler is None else stack.enter_context(cluster.connect(scheduler))
        lacking = [task for task in tasks if not is_finished(folder, task, _main_file(plan, task))]
        done = kept = len(tasks) - len(lacking)
        progress(done, len(tasks))
        messages = map(msgspec.msgpack.encode, lacking)
        if client is None:
            count = min(workers or pool.core_count(), len(lacking))
            results = pool.run(
                drawing.start, plan.setup, drawing.working(plan.job, plan.models), messages, count
            )
        else:
            results = cluster.run(client, plan.setup, messages)
        for _, result in stack.enter_context(closing(results)):
            drawn = msgspec.msgpack.decode(result, type=Drawn)
            for name, data in drawn.files.items():
                folder.write(name, data)
            for warning in drawn.warnings:
                _log.warning("%s", warning)
            done += 1
            progress(done, len(tasks))
        for name in namesakes:
            write_for_godot(folder, name)
    return kept


def _main_file(plan: Plan, task: Task) -> str:
    return f"{task.file(BASE if plan.style.split else None)}.json"


def _listed(value: Any, name: str) -> list[Any] | None:
    return None if value is None else arguments.several(value, name)


def _directions(count: int, first: float | None) -> tuple[float, ...]:
    """Return evenly spaced angles. They start towards the viewer, or for six at the first side of a hex."""
    count = whole(count, "directions", 1, 360)
    first = (30 if count == 6 else 180) if first is None else real(first, "first_direction", -360, 360)
    return tuple((first + 360 * n / count) % 360 for n in range(count))
