"""The files of the old tree that a migration can carry over."""

from pathlib import Path

from sprue.core.tree import FolderTree
from sprue.migrate.report import Report


class CarriedFiles(FolderTree):
    """The old tree without its dot files, which stay behind. Other files that it cannot list are losses."""

    def __init__(self, root: Path, report: Report) -> None:
        super().__init__(root)
        self._report = report

    def _list(self, folder: Path) -> dict[str, bool]:
        listed = {name: kind for name, kind in super()._list(folder).items() if not name.startswith(".")}
        try:
            for path in folder.iterdir():
                if path.name not in listed and not path.name.startswith("."):
                    self._omit(path, "it is a symbolic link that is broken, loops or leaves the tree")
        except OSError as error:
            self._omit(folder, f"it cannot be listed: {error.strerror}")
        return listed

    def _omit(self, path: Path, reason: str) -> None:
        self._report.add("loss", path.relative_to(self.root).as_posix(), f"omitted: {reason}")
