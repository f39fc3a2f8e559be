"""What the builders share: the file of the declaration on show, and the way from an edit to a draft."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any, ClassVar

from sprue.core.errors import SprueError
from sprue.core.output_folder import safe_name
from sprue.core.tree import join, suffix
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import SUFFIX
from sprue.entities.writer import Kind, LuaFile
from sprue.workbench.builders.vetting import Flags, vetted
from sprue.workbench.edits import Edits
from sprue.workbench.viewer import Viewer


class Builder(ABC):
    """An edit that would bring a new error is refused, so what a builder saves passes `sprue check`."""

    kind: ClassVar[Kind]

    def __init__(self, viewer: Viewer, edits: Edits) -> None:
        self.viewer, self.workspace, self._edits = viewer, viewer.workspace, edits

    @property
    @abstractmethod
    def known(self) -> Mapping[str, ModelType | ObjectType]:
        """All the declarations of its kind."""

    @abstractmethod
    def details(self, file: LuaFile | None) -> dict[str, Any]:
        """Its own share of the panel. There is no `file` if the declaration cannot be edited."""

    @property
    def name(self) -> str:
        """Of the declaration on show."""
        if self.viewer.look.name not in self.known:
            raise SprueError(f"no {self.kind} is open")
        return self.viewer.look.name

    def file(self, name: str | None = None) -> LuaFile:
        """The file of a declaration, by default the one on show."""
        path = self.known[name or self.name].source.file
        return self.workspace.keep(("lua", path), lambda: LuaFile(path, self.workspace.tree.read(path)))

    def panel(self) -> dict[str, Any] | None:
        """`None` while the declaration's file does not run."""
        if self.viewer.look.name not in self.known:
            return None
        file, panel = self.file(), {"kind": self.kind, "place": str(self.known[self.name].source)}
        try:
            first, last = file.written(self.kind, self.name).first, file.body(self.kind, self.name)
        except SprueError as error:
            return panel | {"lua": "", "read_only": str(error)} | self.details(None)
        lua = file.outline.between(first, file.outline.closer(last))
        return panel | {"lua": lua, "read_only": ""} | self.details(file)

    def commit(self, label: str, file: LuaFile, flags: Flags | None = None, name: str | None = None) -> None:
        """Draft an edit of the declaration on show, or of a new one with this name."""
        self._edits.apply(label, vetted(self.workspace, self.kind, name or self.name, file, flags or {}))

    def new_file(self, name: str, path: str, near: str | None) -> LuaFile:
        """Where to declare a new name: by default in a file of that name, beside the declaration `near`."""
        if name in self.known:
            raise SprueError(f"{self.kind} {name!r} is declared already, at {self.known[name].source}")
        tree = self.workspace.tree
        folder = posixpath.dirname(self.known[near].source.file) if near and near in self.known else ""
        if PureWindowsPath(path).anchor:  # which takes either kind of slash
            raise SprueError(f"cannot declare it in {path}", "give the file's path from the root")
        path = join("", path) if path else join(folder, safe_name(name) + SUFFIX)
        if suffix(path) != SUFFIX or not path.isprintable() or any(s[0] == "." for s in path.split("/")):
            raise SprueError(f"cannot declare it in {path}", f"name a {SUFFIX} file inside the root")
        path = tree.find(path) or path
        return LuaFile(path, tree.read(path) if tree.exists(path) else b"")

    def forget_trial(self, path: str) -> None:
        """A value that was being tried would hide the one that is now declared."""
        look = self.viewer.look
        self.viewer.look = look.but(values={key: text for key, text in look.values.items() if key != path})
