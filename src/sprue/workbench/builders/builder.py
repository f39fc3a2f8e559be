"""What both builders share: the file of the open declaration, and the way from an edit to a draft."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

from sprue.core.errors import SprueError
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.values import Flag, Random, Value
from sprue.entities.writer import Kind, LuaFile
from sprue.workbench.actions import Answer, Question
from sprue.workbench.attributes import text_of
from sprue.workbench.edits import Edits
from sprue.workbench.viewer import Viewer
from sprue.workspace.lua_edits import checked_edit, file_for

Flags = dict[str, Flag]
"""The user's answers so far, by attribute."""


class Builder(ABC):
    """Edits the open declaration. It refuses an edit that adds an error, so saves pass `sprue check`."""

    kind: ClassVar[Kind]

    def __init__(self, viewer: Viewer, edits: Edits) -> None:
        self.viewer, self.workspace, self._edits = viewer, viewer.workspace, edits

    @property
    @abstractmethod
    def known(self) -> Mapping[str, ModelType | ObjectType]:
        """Every declaration of this builder's kind, by name."""

    @abstractmethod
    def details(self, file: LuaFile | None) -> dict[str, Any]:
        """Return this builder's own part of the panel. `file` is `None` if the text cannot be edited."""

    @property
    def name(self) -> str:
        """The name of the open declaration."""
        if self.viewer.state.name not in self.known:
            raise SprueError(f"no {self.kind} is open")
        return self.viewer.state.name

    def file(self, name: str | None = None) -> LuaFile:
        """Return the file of a declaration, by default of the open one."""
        path = self.known[name or self.name].source.file
        return self.workspace.keep(("lua", path), lambda: LuaFile(path, self.workspace.tree.read(path)))

    def panel(self) -> dict[str, Any] | None:
        """Return the Build tab's data, or `None` while the declaration's file does not run."""
        if self.viewer.state.name not in self.known:
            return None
        file, panel = self.file(), {"kind": self.kind, "place": str(self.known[self.name].source)}
        try:
            first, last = file.written(self.kind, self.name).first, file.body(self.kind, self.name)
        except SprueError as error:
            return panel | {"lua": "", "read_only": str(error)} | self.details(None)
        lua = file.outline.between(first, file.outline.closer(last))
        return panel | {"lua": lua, "read_only": ""} | self.details(file)

    def commit(self, label: str, file: LuaFile, flags: Flags | None = None, name: str | None = None) -> None:
        """Draft an edit of the open declaration, or of a new one called `name`."""
        choose_flag = partial(flag_for, coming={}, flags=flags or {})
        self._edits.apply(
            label, checked_edit(self.workspace, self.kind, name or self.name, file, choose_flag)
        )

    def new_file(self, name: str, path: str, near: str | None) -> LuaFile:
        """Return the file for a new name: `path`, or else one of that name beside the declaration `near`."""
        if name in self.known:
            raise SprueError(f"{self.kind} {name!r} is declared already, at {self.known[name].source}")
        beside = self.known[near].source.file if near and near in self.known else ""
        return file_for(self.workspace.tree, name, path, beside)

    def forget_tried_value(self, path: str) -> None:
        """Drop the value that is being tried for an attribute, since it would hide the declared one."""
        state = self.viewer.state
        self.viewer.state = state.but(values={key: text for key, text in state.values.items() if key != path})


def flag_for(declared: ObjectType, path: str, coming: Mapping[str, Value | Random], flags: Flags) -> Flag:
    """Return the user's answer for an attribute, or raise the question. `coming` has the values to add."""
    if path in flags:
        return flags[path]
    own = [(declared.name, declared.own[path].value)] if path in declared.own else []
    shares = [(part.name, part.model.variables[path].value) for part in declared.sharers.get(path, ())]
    kind = declared.variables[path].type
    raise Question(
        f"How should {path!r} be combined?",
        f"Each of these has a value for it. Override takes {declared.name}'s own, or else the last part's.",
        [Answer(flag, {"flags": flags | {path: flag}}) for flag in Flag if flag.suits(kind)],
        [f"{holder}: {text_of(value)}" for holder, value in (*own, *shares, *coming.items())],
    )
