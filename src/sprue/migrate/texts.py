"""Gives description files an encoding, spaces and line ends that the engine reads."""

import re
from collections.abc import Mapping

from sprue.core.text import ODD_SPACE, decode_limited
from sprue.core.tree import Tree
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
