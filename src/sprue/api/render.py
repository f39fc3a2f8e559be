"""`sprue render`: a dressed model or an Object as a still picture or a loop."""

import contextlib
import logging
import re
from pathlib import Path

import numpy as np
from PIL import ImageColor

from sprue.api.target import Target
from sprue.core.errors import SprueError, UsageError
from sprue.core.files import write_file
from sprue.core.suggest import nearest
from sprue.core.wording import counted
from sprue.meshops.convert import basis
from sprue.rendering import RenderOptions, Timeline, shoot
from sprue.rendering.encoding import ENCODERS
from sprue.rendering.options import Progress
from sprue.runtime import Batch, Instance
from sprue.runtime.autoplay import choose_default_animation

_log = logging.getLogger("sprue")


def render(
    subject: Target,
    output: Path,
    shot: RenderOptions,
    layers: dict[str, str] | None = None,
    anim: str | None = None,
    clip: str | None = None,
    progress: Progress | None = None,
) -> str:
    """Write a picture in the format that its name asks for, and say in a few words what it shows."""
    suffix = output.suffix.lower()
    if suffix not in ENCODERS:
        raise UsageError(f"cannot render to {output}", "the file's name must end in .png, .gif or .webp")
    instance = subject.instance(layers, anim, clip)
    _refuse_own_texture(subject, instance, output)
    wants_motion = suffix != ".png" or bool(shot.time)
    if subject.model:
        stand_upright(instance)
        if wants_motion and not (anim or clip):
            _play_something(instance)
    film = Timeline([instance])
    if wants_motion and not film.seconds:
        _log.warning("nothing moves in this look of %s, so the picture is a still", subject.name)
    write_file(output, picture(instance, suffix, shot, progress))
    frames = len(shot.times(film, suffix))
    loop = f", {frames} frames in {film.seconds:.3g} s" if frames > 1 else ""
    triangles = sum(len(batch.triangles) for batch in _batches(instance))
    return f"{shot.width} × {shot.height}, {counted(triangles, 'triangle')}{loop}"


def picture(
    instance: Instance, suffix: str, shot: RenderOptions | None = None, progress: Progress | None = None
) -> bytes:
    """An instance and all that is joined to it, playing on from now, as a ".png", ".gif" or ".webp" file."""
    if not _batches(instance):
        raise SprueError(f"{instance.model.path} shows nothing in this look", "see why with `sprue explain`")
    return shoot(Timeline([instance]), shot or RenderOptions(), suffix, progress)


def parse_size(text: str) -> tuple[int, int]:
    """Width and height from `512` or `800x450`."""
    match = re.fullmatch(r"(\d{1,9})(?:[x×](\d{1,9}))?", text.strip(), re.IGNORECASE)
    if not match:
        raise UsageError(f"--size takes a number of pixels, not {text!r}", "write 512, or 800x450")
    return int(match[1]), int(match[2] or match[1])


def parse_colour(text: str | None) -> tuple[int, ...] | None:
    """RGB or RGBA from a CSS colour. A shell takes `#` for a comment, so it may be left out."""
    if text is None:
        return None
    try:
        return ImageColor.getrgb(f"#{text}" if re.fullmatch(r"[\da-fA-F]+", text) else text)
    except ValueError:
        hint = nearest(text, ImageColor.colormap) or "give a name such as white, or digits such as e8edf4"
        raise UsageError(f"--background takes a colour, not {text!r}", hint) from None


def stand_upright(instance: Instance) -> None:
    """A bare mesh may declare another axis to be up. A description turns its mesh for itself."""
    if instance.model.path == instance.model.definition.mesh:
        _, up, front = basis(instance.model.mesh.axes)
        placement = np.eye(4)
        placement[:3, :3] = np.cross(up, front), up, front
        instance.placement = placement


def _refuse_own_texture(subject: Target, instance: Instance, output: Path) -> None:
    """`crate.png` is a likely name both for the picture of `crate.obj` and for its texture."""
    for key in {key for batch in _batches(instance) for key in batch.textures if key}:
        with contextlib.suppress(OSError, ValueError):  # one of the two is no file
            if output.samefile(subject.library.root / key):
                raise UsageError(f"{output} is a texture of {subject.name}", "choose another name")


def _play_something(instance: Instance) -> None:
    """The `Anim` that it stands frozen in, or else a clip named Idle, or else the default one."""
    if instance.model.anims:
        instance.play(*next(iter(instance.model.anims)), fade=0)
    elif instance.model.find_clip("Idle") is not None:
        instance.play_clip("Idle", fade=0)
    elif name := choose_default_animation(instance.clip_names, instance.model.path):
        instance.play_clip(name, fade=0)
    if instance.duration:
        _log.info("Playing %s. Choose another with --anim or --clip.", instance.clip)


def _batches(instance: Instance) -> list[Batch]:
    return [batch for other in instance.walk() for batch in other.batches]
