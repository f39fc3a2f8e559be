"""The tree that the workbench was started on."""

from dataclasses import dataclass
from pathlib import Path

from sprue.core.config import find_root
from sprue.core.tree import FolderTree
from sprue.library import Library
from sprue.library.opening import open_tree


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
        project = cls(tree.root, dialect, enums)
        project.open(tree)
        return project

    def open(self, tree: FolderTree) -> Library:
        """A library of its own on a view of the root."""
        return open_tree(tree, self.dialect, self.enums)
