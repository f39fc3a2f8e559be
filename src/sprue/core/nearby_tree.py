"""What lies near a file that was named without a root: a mesh's images, or an old game's data folder.

A pack of art often keeps `Models` and `Textures` side by side. But a mesh may be a stranger's, and an export
embeds what it names, so only images are seen outside, and only in folders that plainly belong to the pack.
"""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

import platformdirs

from sprue.core.tree import FolderTree, is_outside, suffix

OLD_FOLDERS = TEXTURES_FOLDER, EFFECTS_FOLDER = "textures", "effects"
"""The folders at the root of an old game in which its engine looks first."""

_FOR_TEXTURES = re.compile(r"texture|material|sourceimages|(?<![a-z])(tex|maps|skins|images|img)(?![a-z])")
_FOR_MESHES = re.compile(r"models?|mesh(es)?|fbx|obj|gltf|glb|source")


class NearbyTree(FolderTree):
    """A folder, and under `..` and `../..` the images of the folders that `_belongs` admits."""

    def __init__(self, root: Path, images: Collection[str]) -> None:
        """Open a folder. `images` are the extensions of the files that may be read outside it."""
        super().__init__(root)
        self._images = images

    def entries(self, folder: str) -> Mapping[str, bool]:
        if folder not in self._entries:
            found = self._list_outside(folder) if is_outside(folder) else self._list(self.root / folder)
            self._entries[folder] = {**found, "..": True} if folder in ("", "..") else found
        return self._entries[folder]

    def excludes(self, path: str) -> bool:
        return path.startswith("../../../") or self._is_withheld(path)

    def locate(self, path: str) -> Path:
        return self._place(path) if is_outside(path) and self.exists(path) else super().locate(path)

    def _place(self, path: str) -> Path:
        return Path(os.path.normpath(self.root / path))

    def _list_outside(self, folder: str) -> dict[str, bool]:
        above, _, name = folder.rpartition("/")
        if not self.entries(above).get(name):
            return {}
        try:
            with os.scandir(self._place(folder)) as listing:
                entries = list(listing)
            seen = {entry.name: entry.is_dir() for entry in entries if self._shows(folder, entry)}
        except OSError:
            return {}
        self._withhold(folder, (entry.name for entry in entries if entry.name not in seen))
        return seen

    def _shows(self, folder: str, entry: os.DirEntry[str]) -> bool:
        place = Path(entry)
        if entry.name.startswith(".") or Path(os.path.realpath(place)) != place:  # a link may lead anywhere
            return False
        if folder in ("..", "../.."):
            return entry.is_dir() and self._belongs(place)
        return entry.is_dir() or suffix(entry.name) in self._images

    def _belongs(self, folder: Path) -> bool:
        """Return whether a folder is named for textures, or stands beside a root that is named for meshes.

        Folders that hold unrelated things side by side, such as Downloads, are not a pack.
        """
        if folder == self.root:
            return True
        if _FOR_TEXTURES.search(folder.name.lower()):
            return folder != platformdirs.user_pictures_path().resolve()  # Images, in French
        beside_meshes = folder.parent == self.root.parent and _FOR_MESHES.fullmatch(self.root.name.lower())
        return bool(beside_meshes) and not _is_mixed(folder.parent)


def old_game_root(folder: Path, list_file: str) -> Path | None:
    """Return the data folder of the old game that holds a resolved `folder`, or `None`.

    That is the nearest folder with the game's `list_file`. Failing that, it is the nearest with `textures`
    or `effects`, provided that `folder` is in its `art` or directly in it.
    """
    by_folders = None
    for below, above in zip((folder, folder, *folder.parents), (folder, *folder.parents), strict=False):
        if _is_mixed(above) or not above.is_dir():
            break
        entries = {name.lower(): is_folder for name, is_folder in FolderTree(above).entries("").items()}
        if entries.get(list_file.lower()) is False:
            return above
        if (below == folder or below.name.lower() == "art") and any(map(entries.get, OLD_FOLDERS)):
            by_folders = by_folders or above
    return by_folders


def _is_mixed(folder: Path) -> bool:
    """Return whether a folder is the user's home or above it, or their desktop, documents or downloads."""
    own = platformdirs.user_desktop_path, platformdirs.user_documents_path, platformdirs.user_downloads_path
    return Path.home().resolve().is_relative_to(folder) or any(folder == place().resolve() for place in own)
