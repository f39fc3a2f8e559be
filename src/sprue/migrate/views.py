"""Views of the old tree: the files that are carried over, and their text as the engine reads it."""

import re
from collections.abc import Mapping
from pathlib import Path

from sprue.core.text import ODD_SPACE, decode_limited
from sprue.core.tree import FolderTree, Tree
from sprue.fo3d.words import without_comment
from sprue.migrate.report import Report


class PlainTexts(Tree):
    """A view of a tree whose text files are normalised for the engine. Every word stays on its line."""

    def __init__(self, tree: Tree, report: Report) -> None:
        super().__init__()
        self._tree, self._report = tree, report
        self._files: dict[str, bytes] = {}

    def entries(self, folder: str) -> Mapping[str, bool]:
        return self._tree.entries(folder)

    def _read(self, path: str) -> bytes:
        if path not in self._files:
            self._files[path] = self._plain(path)
        return self._files[path]

    def _plain(self, path: str) -> bytes:
        """Return a file's normalised bytes. They are UTF-8, as names in FBX files are.

        A code page is kept if only comments use it, since which code page it is can only be guessed.
        """
        text = decode_limited(self._tree.read(path), path)
        lines = re.sub(r"\r(?!\n)", "\n", text.text).split("\n")
        codes = [ODD_SPACE.sub(" ", without_comment(line)) for line in lines]
        plain = "\n".join(code + line[len(code) :] for code, line in zip(codes, lines, strict=True))
        if plain != text.text:
            self._report.add("change", path, "odd spaces and lone carriage returns became plain ones")
        narrow = not text.encoding.startswith("utf") and all(code.isascii() for code in codes)
        encoding = text.encoding if narrow else "utf-8"
        if text.mark or encoding != text.encoding:
            self._report.add("change", path, f"saved as {encoding}, without a byte-order mark")
        return plain.encode(encoding)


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
