"""Writes the files of the sample project."""

import logging
from pathlib import Path

from sprue.core.errors import SprueError
from sprue.core.files import read_file, write_file
from sprue.demo.capture import dance_bvh
from sprue.demo.hero import FURS, RIG, body, morphs
from sprue.demo.motions import MOTIONS
from sprue.demo.outfits import OUTFITS
from sprue.demo.palette import palette_png
from sprue.demo.props import GEAR, HATS
from sprue.demo.rigging import Armature
from sprue.demo.ships import ship_files
from sprue.formats import nnl
from sprue.formats.gltf_writer import write_glb

_MARK = ".sprue-demo"
_TEXTS = Path(__file__).with_name("files")


def write_project(folder: Path) -> Path:
    """Fill a folder that is new, empty or a sample project already, and return it. Edited files are kept."""
    _claim(folder)
    for name, data in project_files().items():
        path = folder / name
        if not path.exists():
            write_file(path, data)
        elif read_file(path) != data:
            logging.getLogger("sprue").info("Keeping %s, which was changed. Delete it to start anew.", path)
    return folder


def _claim(folder: Path) -> None:
    try:
        names = sorted(entry.name for entry in folder.iterdir()) if folder.exists() else []
    except OSError as error:
        raise SprueError(f"cannot use {folder} as a folder: {error.strerror}") from error
    others = [name for name in names if not name.startswith(".")]
    if others and _MARK not in names:
        raise SprueError(
            f"{folder} holds files that `sprue demo` did not write, such as {others[0]}",
            "choose a new or empty folder",
        )
    write_file(folder / _MARK, b"`sprue demo` made this folder, and may run in it again.\n")


def project_files() -> dict[str, bytes]:
    """Return every file by resource path. Text is copied from the `files` folder, and the rest generated."""
    texts = {p.relative_to(_TEXTS).as_posix(): p.read_bytes() for p in sorted(_TEXTS.rglob("*.*"))}
    return texts | _character() | ship_files()


def _character() -> dict[str, bytes]:
    assets = {"fox": RIG.asset(body(), "palette.png", [motion.clip() for motion in MOTIONS], morphs())}
    for kind, rig, makers in (
        ("outfit", RIG, OUTFITS),
        ("hat", Armature(), HATS),
        ("gear", Armature(), GEAR),
    ):
        for make in makers:
            assets[f"{kind}_{make.__name__}"] = rig.asset({make.__name__.title(): make()}, "palette.png")
    return {
        **{f"art/{name}.glb": write_glb(asset) for name, asset in assets.items()},
        **{f"art/fur_{name}.png": palette_png(swatches) for name, swatches in FURS.items()},
        "art/Dance.bvh": dance_bvh(),
        "art/palette.png": palette_png(),
        "art/fox.nnl": nnl.encode(nnl.from_tracks(motion.tracks() for motion in MOTIONS)),
    }
