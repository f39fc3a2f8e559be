"""`sprue.init`: a folder of downloaded files to a project."""

from pathlib import Path
from typing import NamedTuple

from sprue.core import arguments
from sprue.core.config import CONFIG_FILE, is_baked, load_settings
from sprue.core.errors import UsageError
from sprue.core.files import AnyPath, create_file
from sprue.core.settings import Settings
from sprue.core.tree import FolderTree
from sprue.kits.plan import Plan
from sprue.kits.reading import Kit


class Character(NamedTuple):
    """A body for which `init` has a description."""

    description: str
    """The description's path within the kit."""
    body: str
    layers: dict[str, dict[str, int]]
    """The number of each value of each layer, by their names."""
    clips: list[str]
    """The names of the clips that it can play."""


class InitReport(NamedTuple):
    """What `init` found, and what it wrote. Paths are those within the kit."""

    root: Path
    characters: list[Character]
    written: list[str]
    kept: list[str]
    """The files that were there already, and are unchanged."""
    guesses: list[str]
    """A sentence for each choice that the files did not settle."""
    unplaced: dict[str, str]
    """Why no description names each of the mesh files that are left."""


def init(kit: AnyPath) -> InitReport:
    """Sort a folder of meshes, and write `sprue.toml` and a description for each body. It never overwrites.

    Args:
        kit: The folder. It becomes the root of a project, and may be one already.

    Raises:
        UsageError: `kit` is no folder, is a baked tree, or is a project for FOnline's engine.
        SprueError: The folder has no body, its `sprue.toml` is faulty, or a file cannot be written.
    """
    tree = FolderTree(arguments.folder(kit, "kit", existing=True))
    plan = Plan(Kit(tree, _own_settings(tree)))
    if not plan.wardrobes:
        raise plan.no_body(str(Path(kit)))
    written = [path for path, data in plan.new_files.items() if create_file(tree.root / path, data)]
    characters = [
        Character(path, wardrobe.body.path, plan.values(path), wardrobe.clips)
        for path, wardrobe in plan.wardrobes.items()
    ]
    kept = [path for path in plan.texts if path not in written]
    return InitReport(Path(kit), characters, written, kept, plan.guesses, plan.unplaced)


def _own_settings(tree: FolderTree) -> Settings | None:
    """Return the settings of a folder that is a project already, or `None`."""
    if is_baked(tree):
        raise UsageError(f"`kit` must be a folder of source files, but {tree.root} is a baked tree")
    settings = load_settings(tree) if tree.find(CONFIG_FILE) else None
    if settings and settings.flags.no_quotes:
        message = (
            f"{tree.root / CONFIG_FILE} asks for the {settings.dialect} dialect, which lacks Clips and Cover"
        )
        raise UsageError(message, "run it on a copy of the kit without that file, and then `sprue migrate`")
    return settings
