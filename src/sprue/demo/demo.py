"""`sprue demo`: the whole way from source files to pictures."""

import logging
from pathlib import Path

from sprue.api.bake import bake
from sprue.api.check import check
from sprue.core.errors import ContentError, SprueError
from sprue.core.wording import counted
from sprue.demo.pictures import PICTURES
from sprue.demo.project import write_project
from sprue.library import open

_log = logging.getLogger("sprue")


def run_demo(folder: Path) -> list[Path]:
    """Write the sample project, check it, bake it, and draw the baked tree. Returns the pictures."""
    write_project(folder)
    _log.info("The sample project is in %s", folder)
    checked = check(folder)
    if checked.errors:
        raise ContentError(checked.errors)
    _log.info(
        "Checked %s, %s and %s: %s",
        counted(checked.descriptions, "description"),
        counted(checked.meshes, "mesh"),
        counted(checked.scripts, "Lua file"),
        counted(len(checked.diagnostics), "warning") if checked.diagnostics else "no faults",
    )
    baked = bake(folder, folder / "baked", workers=1)
    _log.info("%s", baked)
    library, paths = open(baked.folder), []
    for name, draw in PICTURES.items():
        _log.info("Drawing %s", name)
        path = folder / "pictures" / name
        try:
            picture = draw(library)
        except SprueError as error:  # a library is missing, or a file that was kept lacks what is drawn
            _log.warning("%s is left out: %s", name, error)
        else:
            picture.save(path)
            paths.append(path)
    return paths
