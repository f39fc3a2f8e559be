"""The tree that the workbench was started on."""

from dataclasses import dataclass
from pathlib import Path

from sprue.core.config import find_root, load_settings
from sprue.core.errors import UsageError
from sprue.core.settings import Settings
from sprue.core.tree import FolderTree, Tree
from sprue.library.opening import is_baked


@dataclass(frozen=True)
class Project:
    """A root, with the options that it is opened with."""

    root: Path
    dialect: str | None = None
    enums: Path | None = None

    @classmethod
    def locate(cls, root: Path | None, dialect: str | None, enums: Path | None) -> "Project":
        """A wrong root or wrong settings are refused now, in the terminal."""
        tree = FolderTree(root or find_root(Path.cwd()))
        if is_baked(tree):
            raise UsageError(f"{tree.root} is a baked tree", "open the source tree that it was baked from")
        project = cls(tree.root, dialect, enums)
        project.settings(tree)
        return project

    def settings(self, tree: Tree) -> Settings:
        """As a view of the root has them."""
        return load_settings(tree, self.dialect, self.enums)
