"""`sprites`: checks its arguments, plans a job and runs it."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sprue.api.devices import DEVICES, checked_device
from sprue.api.logged import collected_warnings
from sprue.api.sprites.looks import device_for, directions_of, opaque_colour, pixel_art_request
from sprue.api.sprites.plan import JobSize, Plan
from sprue.api.sprites.request import SheetRequest, checked_morphs
from sprue.api.sprites.running import draw_sheets, local_runner, main_file
from sprue.api.sprites.subjects import named_instances
from sprue.core import arguments, limits
from sprue.core import workers as pool
from sprue.core.arguments import Progress, real, switch, whole
from sprue.core.errors import UsageError
from sprue.core.files import AnyPath
from sprue.core.wording import counted
from sprue.rendering.sheets.style import Style
from sprue.scene import Subject

Name = str | int
Colour = str | Sequence[int]
_MOST_ON_A_GPU = 4
"""Each worker takes memory on the card, and they share it in turns."""
_log = logging.getLogger("sprue")


class SpriteReport(NamedTuple):
    """What a sprite job did. The parts of one outfit in one animation count as one sheet."""

    folder: Path | None
    """The folder of the sheets, or `None` after a dry run."""
    sheets: tuple[Path, ...]
    """The JSON file of each sheet's first page. With `split`, it is that of the base."""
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
    shadow_sheet: bool = False,
    pixel_art: bool = False,
    palette: AnyPath | Iterable[Colour] | None = None,
    outline: Colour | None = None,
    normals: bool = False,
    unlit: bool = False,
    sockets: Iterable[str] | None = None,
    in_place: bool = False,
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
        shadow_sheet: Whether to draw the shadow in a sheet of its own.
        pixel_art: Whether to draw with hard alpha, stepped light, and one small palette for the whole job.
        palette: The colours of pixel art, which it implies: a PNG, GPL or hex file, or a list of colours.
        outline: The colour of a line round each frame: a CSS colour, or red, green and blue up to 255.
        normals: Whether each sheet gets a normal map with the same layout.
        unlit: Whether to draw base colours alone, for a game that lights them itself.
        sockets: Joints whose place, angle and depth each frame records.
        in_place: Whether to take each clip's travel out of its frames, and record it.
        max_size: The longest side of an image, in pixels. An animation that needs more gets several.
        device: Where to draw: "cpu", or "gpu", which needs the extra `gpu` on every worker.
        workers: How many processes draw. By default one for each core, or at most four on a GPU.
        scheduler: The address of a Dask scheduler to draw on, as "tcp://host:8786".
        dry_run: Whether only to measure the job.
        progress: Called with the number of sheets that are finished, and their total.

    Raises:
        UsageError: An argument is wrong. Nothing has been written.
        LimitError: The job or one of its sheets is too large.
        SprueError: A name is unknown, the content or the palette is faulty, or `out` cannot take the sheets.
    """
    dry_run = switch(dry_run, "dry_run")
    folder = None if dry_run and out is None else arguments.folder(out, "out", existing=False)
    workers, progress = arguments.worker_count(workers), arguments.progress_callback(progress)
    scheduler = None if scheduler is None else arguments.text(scheduler, "scheduler")
    device = arguments.one_of(device, "device", DEVICES)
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
            directions=directions_of(directions, first_direction),
            camera_angle=real(angle, "camera_angle", -90, 90),
            pixels_per_unit=real(engine.pixels_per_unit if scale is None else scale, "scale", 1e-6, 1e6),
            fps=real(fps, "fps", 0.01, 1000),
            shadow=switch(shadow, "shadow") | switch(shadow_sheet, "shadow_sheet"),
            split=switch(split, "split"),
            max_size=whole(max_size, "max_size", 1, limits.IMAGE_SIDE.most),
            shadow_sheet=bool(shadow_sheet),
            normals=switch(normals, "normals"),
            unlit=switch(unlit, "unlit"),
            outline=None if outline is None else opaque_colour(outline, "outline"),
            sockets=tuple(
                {arguments.text(name, "sockets"): None for name in _listed(sockets, "sockets") or ()}
            ),
            in_place=switch(in_place, "in_place"),
        )
        wanted = pixel_art_request(pixel_art, palette, style.outline)
        device = device_for(device, style, wanted)
        if is_here := scheduler is None and not dry_run:
            checked_device(device)
        workers = workers or (
            min(pool.core_count(), _MOST_ON_A_GPU) if device == "gpu" else pool.core_count()
        )
        plan = Plan(instances, request, style, device)
        with local_runner(workers if is_here else 1, plan.sheet_count) as runner:
            size = plan.measure(wanted)
            if folder is None or dry_run:
                return SpriteReport(None, (), 0, 0, size, tuple(warnings))
            _log.info("%s", size)
            tasks = list(plan.tasks())
            kept = draw_sheets(plan, tasks, folder, runner if scheduler is None else scheduler, progress)
    sheets = tuple(folder / main_file(plan, task) for task in tasks)
    return SpriteReport(folder, sheets, len(sheets) - kept, kept, size, tuple(warnings))


def _listed(value: Any, name: str) -> list[Any] | None:
    return None if value is None else arguments.several(value, name)
