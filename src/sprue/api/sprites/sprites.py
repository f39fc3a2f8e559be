"""Hands out a job's tasks, and writes what comes back. Only this process touches the output folder."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec

from sprue.api.sprites import cluster, drawing
from sprue.api.sprites.drawing import BASE, Files, Task
from sprue.api.sprites.plan import Plan
from sprue.core import workers as pool
from sprue.core.errors import SprueError
from sprue.core.files import read_file
from sprue.core.output_folder import OutputFolder, output_folder
from sprue.core.wording import counted
from sprue.pack.container import NewerFormatError
from sprue.pack.digests import digest
from sprue.rendering.sheets.document import Document
from sprue.rendering.sheets.godot import sprite_frames


class Outcome(NamedTuple):
    """What a job did. The parts of one outfit in one animation count as one sheet."""

    folder: Path
    drawn: int
    kept: int
    """Sheets that an earlier run had finished."""

    def __str__(self) -> str:
        kept = f"; {self.kept:,} finished before" if self.kept else ""
        return f"Drew {counted(self.drawn, 'sheet')} into {self.folder}{kept}"


def make_sprites(
    plan: Plan,
    output: Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Outcome:
    """Draw the sheets that `output` lacks. By default, one process works on each core."""
    with ExitStack() as stack:
        folder = stack.enter_context(output_folder(output, "sprites"))
        _refuse_namesakes(folder, plan)
        client = None if scheduler is None else stack.enter_context(cluster.connect(scheduler))
        stack.enter_context(plan.warnings)
        finished = bytes(_is_finished(folder, task, plan.style.split) for task in plan.tasks())
        done = kept = sum(finished)
        progress(done, len(finished))
        tasks = (
            msgspec.msgpack.encode(t) for t, skip in zip(plan.tasks(), finished, strict=True) if not skip
        )
        if client is None:
            count = min(workers or pool.core_count(), len(finished) - kept)
            here = drawing.working(plan.job, plan.subject)
            results = pool.run(drawing.start, plan.setup, here, tasks, count)
        else:
            results = cluster.run(client, plan.setup, tasks)
        for _, result in stack.enter_context(closing(results)):
            for name, data in msgspec.msgpack.decode(result, type=Files).items():
                folder.write(name, data)
            done += 1
            progress(done, len(finished))
        _write_for_godot(folder, plan.name)
    return Outcome(output, done - kept, kept)


def _refuse_namesakes(folder: OutputFolder, plan: Plan) -> None:
    """Two models or animations can come to one file name. Neither may replace the other's sheets."""
    motions = {motion.label.casefold(): motion.name for motion in plan.motions}
    sheets = {
        steps[-2]: name
        for name in sorted(folder.names)
        if (steps := name.casefold().split("."))[-1] == "json" and steps[0] == plan.name.casefold()
    }
    for label, name in sheets.items():
        if document := _document(folder, name):
            shown = document.meta.sprue
            if (shown.model, shown.animation) != (plan.subject.name, motions.get(label, shown.animation)):
                raise SprueError(
                    f"{folder.root / name} shows {shown.animation} of {shown.model}, "
                    f"and sheets of {plan.subject.name} would be mistaken for it",
                    "choose another folder, or remove the earlier sheets",
                )


def _is_finished(folder: OutputFolder, task: Task, split: bool) -> bool:
    """Whether every file of a task is there, undamaged, and made from the same things."""
    name = f"{task.file(BASE if split else None)}.json"
    first = _document(folder, name)
    if first is None:
        return False
    for part in first.meta.sprue.parts or [name]:
        sheet = first if part == name else _document(folder, part)
        if sheet is None or sheet.meta.sprue.recipe != task.recipe:
            return False
        if any(digest(_bytes(folder, image)) != known for image, known in sheet.meta.sprue.images.items()):
            return False
    return True


def _write_for_godot(folder: OutputFolder, model: str) -> None:
    """One resource for each outfit or part, with all its animations, whichever run drew them."""
    sheets = (name.rsplit(".", 2) for name in folder.names if name.startswith(f"{model}."))
    ordered = sorted(steps for steps in sheets if steps[-1] == "json")
    for stem, group in groupby(ordered, lambda steps: steps[0]):
        documents = list(filter(None, (_document(folder, ".".join(steps)) for steps in group)))
        if documents and (text := sprite_frames(documents)) != _bytes(folder, f"{stem}.tres"):
            folder.write(f"{stem}.tres", text)


def _document(folder: OutputFolder, name: str) -> Document | None:
    try:
        return Document.decode(_bytes(folder, name), str(folder.root / name))
    except NewerFormatError:
        raise
    except SprueError:
        return None


def _bytes(folder: OutputFolder, name: str) -> bytes:
    """One of our files; nothing if it is not there."""
    with suppress(SprueError):
        return read_file(folder.root / name) if name in folder.names else b""
    return b""
