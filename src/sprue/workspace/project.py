"""The root and the options that workspaces are opened with."""

from dataclasses import dataclass
from pathlib import Path

from sprue.core.config import find_root, is_baked, load_settings
from sprue.core.errors import UsageError
from sprue.core.settings import Settings
from sprue.core.tree import FolderTree, Tree


@dataclass(frozen=True)
class Project:
    """A source tree's root, with the dialect and the enums that override its settings."""

    root: Path
    dialect: str | None = None
    enums: Path | None = None

    @classmethod
    def locate(cls, root: Path | None, dialect: str | None, enums: Path | None) -> "Project":
        """Find the root, and raise a `SprueError` at once if it is baked or its settings are wrong."""
        tree = FolderTree(root or find_root(Path.cwd()))
        if is_baked(tree):
            raise UsageError(f"{tree.root} is a baked tree", "open the source tree that it was baked from")
        project = cls(tree.root, dialect, enums)
        project.settings(tree)
        return project

    def settings(self, tree: Tree) -> Settings:
        """Load the settings through `tree`, which may hold a draft of them."""
        return load_settings(tree, self.dialect, self.enums)
