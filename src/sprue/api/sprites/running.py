"""Hands out the tasks of a planned job, and writes what comes back. Workers touch no file."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import msgspec

from sprue.api.sprites import drawing
from sprue.api.sprites.drawing import BASE, Drawn, Task
from sprue.api.sprites.folder import (
    GodotResources,
    is_finished,
    refuse_namesakes,
    write_if_changed,
    write_sheets,
)
from sprue.api.sprites.plan import Plan
from sprue.core import workers as pool
from sprue.core.arguments import Progress
from sprue.core.output_folder import output_folder
from sprue.core.workers import Results
from sprue.rendering.sheets.palette_files import gimp_palette

Runner = Callable[[Plan, list[bytes]], Results]
"""Does the encoded tasks of a plan."""

_SHEETS_PER_EARLY_WORKER = 8
"""One worker starts early for each this many sheets, which are sure to repay its start."""


@contextmanager
def local_runner(workers: int, sheets: int) -> Iterator[Runner]:
    """Yield a runner on this machine. For many sheets its processes start now, while the job is measured."""
    with pool.standby(drawing.start, min(workers - 1, sheets // _SHEETS_PER_EARLY_WORKER)) as ready:

        def run(plan: Plan, tasks: list[bytes]) -> Results:
            here = drawing.working(plan.job, plan.models)
            return pool.run(drawing.start, plan.setup, here, tasks, min(workers, len(tasks)), ready)

        yield run


def draw_sheets(plan: Plan, tasks: list[Task], out: Path, runner: Runner | str, progress: Progress) -> int:
    """Draw the sheets that a folder lacks, and return how many it had. A `str` is a scheduler's address."""
    with ExitStack() as stack:
        folder = stack.enter_context(output_folder(out, "sprites"))
        namesakes = {member.name: member for member in plan.members}
        for member in namesakes.values():
            refuse_namesakes(folder, member)
        if isinstance(runner, str):
            runner = stack.enter_context(_cluster_runner(runner))
        lacking = {
            msgspec.msgpack.encode(task): task
            for task in tasks
            if not is_finished(folder, task, main_file(plan, task))
        }
        done = kept = len(tasks) - len(lacking)
        progress(done, len(tasks))
        resources = GodotResources(folder, namesakes, lacking.values())
        for message, result in stack.enter_context(closing(runner(plan, list(lacking)))):
            drawn = msgspec.msgpack.decode(result, type=Drawn)
            write_sheets(folder, drawn.files)
            resources.add(lacking[message], drawn.files)
            for warning in drawn.warnings:
                logging.getLogger("sprue").warning("%s", warning)
            done += 1
            progress(done, len(tasks))
        resources.finish()
        if inks := plan.style.inks:
            for name in namesakes:
                write_if_changed(folder, f"{name}.gpl", gimp_palette(name, inks.palette))
    return kept


def main_file(plan: Plan, task: Task) -> str:
    """Return the name of the JSON file that vouches for all of a task's files."""
    return f"{task.file(BASE if plan.style.split else None)}.json"


@contextmanager
def _cluster_runner(address: str) -> Iterator[Runner]:
    from sprue.api.sprites import cluster  # it loads asyncio, which would delay the start of every worker

    with cluster.connect(address) as client:
        yield lambda plan, tasks: cluster.run(client, plan.setup, tasks)
