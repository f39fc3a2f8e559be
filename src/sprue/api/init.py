"""`sprue.init`: a folder of downloaded files to a project."""

from pathlib import Path
from typing import NamedTuple

from sprue.core import arguments
from sprue.core.config import CONFIG_FILE, is_baked, load_settings
from sprue.core.dialects import TEMPLATE_PREFIX
from sprue.core.errors import SprueError, UsageError
from sprue.core.files import AnyPath, create_file
from sprue.core.names import Names
from sprue.core.settings import Settings
from sprue.core.tree import FolderTree
from sprue.core.wording import abridged, counted
from sprue.fo3d import SUFFIX
from sprue.formats import MESH_SUFFIXES
from sprue.kits import account, texts
from sprue.kits.inventory import Inventory, sort_pieces
from sprue.kits.numbering import Layers, Numbering
from sprue.kits.reading import Files, read_kit
from sprue.kits.wardrobe import Wardrobe, wardrobe_of
from sprue.retargeting.transfer import played_names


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
    own = _own_settings(tree)
    files = read_kit(tree, own)
    inventory = sort_pieces(files.pieces)
    if not inventory.bodies:
        raise _no_body(Path(kit), files, inventory)
    wardrobes = [wardrobe_of(body, inventory) for body in inventory.bodies]
    numbering, meshes = Numbering(files.settings.layers, wardrobes), tree.paths(*MESH_SUFFIXES)
    names, characters, contents = Names(), [], {}
    for wardrobe in wardrobes:
        path = names.claim(wardrobe.body.stem.removeprefix(TEMPLATE_PREFIX), SUFFIX)
        layers = numbering.layers_of(wardrobe)
        contents[path] = texts.description_text(wardrobe, layers, numbering.indices, meshes)
        characters.append(_character(path, wardrobe, layers))
    lacks_maps = any(key is None for body in inventory.bodies for _, key in body.mesh.color_maps.values())
    contents[CONFIG_FILE] = texts.settings_text(
        numbering, files.settings.convert, lacks_color_maps=lacks_maps
    )

    written = [
        p for p, text in contents.items() if not tree.find(p) and create_file(tree.root / p, text.encode())
    ]
    guesses = [*account.guesses(files._replace(settings=Settings()) if own else files, inventory, wardrobes)]
    if own and (unnamed := ", ".join(_unnamed_layers(numbering, own))):
        guesses.append(f"{CONFIG_FILE} is kept, so these layers lack names, and go by numbers: {unnamed}")
    kept = [path for path in contents if path not in written]
    return InitReport(
        Path(kit), characters, written, kept, guesses, account.unplaced(files, inventory, wardrobes)
    )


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


def _unnamed_layers(numbering: Numbering, settings: Settings) -> list[str]:
    named = {name: layer.values for name, layer in settings.layers.items()}
    return [name for name, values in numbering.values.items() if named.get(name) != values]


def _character(path: str, wardrobe: Wardrobe, layers: Layers) -> Character:
    borrowed = (played_names(file.mesh.asset, file.path).values() for file in wardrobe.clip_files)
    clips = dict.fromkeys([*wardrobe.body.mesh.asset.clips, *(name for names in borrowed for name in names)])
    numbers = {layer: {value.name: value.number for value in values} for layer, values in layers.items()}
    return Character(path, wardrobe.body.path, numbers, [*clips])


def _no_body(kit: Path, files: Files, inventory: Inventory) -> SprueError:
    if not (files.pieces or files.unusable):
        hint = f"those end in {', '.join(MESH_SUFFIXES)}; unpack any archive first"
        return SprueError(f"{kit} has no body, nor any other mesh file", hint)
    kinds = {
        "rigid prop": inventory.props,
        "clip file": inventory.clip_files,
        "other part": inventory.unplaced,
    }
    found = [counted(len(paths), kind) for kind, paths in kinds.items() if paths]
    found += [f"{path}, but {why}" for path, why in [*files.unusable.items()][:3]]
    hint = (
        "a body is a whole character with a skeleton; if the kit's base characters come apart, copy them in"
    )
    return SprueError(f"{kit} has no body: it has {abridged(found, 6)}", hint)
