"""What both builders share: the file of the open declaration, and the way from an edit to a draft."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from sprue.core.errors import SprueError
from sprue.core.wording import listed
from sprue.entities.entity import Entity
from sprue.entities.registry import SUFFIX
from sprue.entities.writer import Kind, LuaFile
from sprue.workbench import view_state
from sprue.workbench.actions import Notice, action
from sprue.workbench.builders import naming
from sprue.workbench.builders.questions import UNASKED, Answers, choose_flags, confirm_faults
from sprue.workbench.edits import Edits
from sprue.workbench.viewer import Viewer
from sprue.workspace.lua_edits import file_for, new_collisions, with_flags
from sprue.workspace.lua_faults import Declared, declared_in, new_faults, refuse


class Builder(ABC):
    """Edits the open declaration.

    It refuses an edit after which something cannot be spawned, and asks before one that makes a script fail.
    """

    kind: ClassVar[Kind]
    view_kind: ClassVar[view_state.Kind]

    def __init__(self, viewer: Viewer, edits: Edits) -> None:
        self.viewer, self.workspace, self._edits = viewer, viewer.workspace, edits

    @abstractmethod
    def details(self, file: LuaFile | None) -> dict[str, Any]:
        """Return this builder's own part of the panel. `file` is `None` if the text cannot be edited."""

    @property
    def known(self) -> Mapping[str, Declared]:
        """Every declaration of this builder's kind, by name."""
        return declared_in(self.workspace.registry, self.kind)

    @property
    def name(self) -> str:
        """The name of the open declaration."""
        state = self.viewer.state
        if state.kind != self.view_kind:
            raise SprueError(f"no {self.kind} is open")
        if state.name not in self.known:
            raise SprueError(f"{self.kind} {state.name!r} cannot be edited now", "mend its Lua file first")
        return state.name

    @property
    def entity(self) -> Entity | None:
        """The Entity on screen, unless it is out of date."""
        return self.viewer.preview.entity if self.viewer.preview and not self.viewer.failure else None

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

    @action
    def rename(self, name: str, answers: Answers = UNASKED) -> Notice | None:
        """Rename the open declaration, and the references to it in every Lua file."""
        old = self.name
        if name == old:
            return None
        self.check_unused(name)
        files = naming.rename(self.workspace, self.kind, old, name, answers)
        self._edits.apply(f"Rename {old}", files)
        self.viewer.show(self.viewer.state.but(name=name))
        self._forget_what_is_gone()
        return Notice(f"Renamed {old} to {name}", f"This changes {listed(files)}.")

    @action
    def delete(self, answers: Answers = UNASKED) -> Notice:
        """Remove the open declaration, and show what was open before it."""
        name = self.name
        files = naming.delete(self.workspace, self.kind, name, answers)
        self._edits.apply(f"Delete {name}", files)
        self.viewer.go_back()
        emptied = "".join(f", and its file {path}" for path, data in files.items() if data is None)
        return Notice(f"Deleted {self.kind} {name}{emptied}", "Undo brings it back.")

    def commit(
        self, label: str, file: LuaFile, answers: Answers, *, strict: bool = False, resets: str | None = None
    ) -> Notice | None:
        """Draft an edit of the open declaration, and say which other Objects it has given a flag.

        If `strict`, an error in a script is refused too. `resets` is an attribute whose tried value would
        hide the edit.
        """
        edited = self.name if self.kind == "Object" else None
        flags = choose_flags(answers, new_collisions(self.workspace, file), edited)
        files = with_flags(self.workspace, file, flags)
        found = new_faults(self.workspace, files, self.kind, self.name)
        refuse([*found.stopping, *(f for f in found.later if strict and f.severity == "error")])
        confirm_faults(answers, found.later)
        self._edits.apply(label, files)
        self._forget_what_is_gone(resets)
        others = [f"{path} = {flag}() in {o.name}" for (o, path), flag in flags.items() if o.name != edited]
        return Notice(f"Also wrote {listed(others)}", "Undo takes it all back.") if others else None

    def commit_new(self, name: str, file: LuaFile, like: str | None, answers: Answers) -> None:
        """Draft a file with a new declaration, and open that. `like` is its parent or its template."""
        with self.workspace.trying({file.path: file.data}) as catalog:
            is_declared = name in declared_in(catalog.registry, self.kind)
            if file.path not in self.workspace.tree.paths(SUFFIX):
                raise SprueError(f"{file.path} is in no folder that Sprue reads", "name another file")
        found = new_faults(self.workspace, {file.path: file.data}, self.kind, name, like)
        refuse(found.stopping)
        if not is_declared:
            raise SprueError(
                f"the end of {file.path} is never run, so it would not count", "name another file"
            )
        confirm_faults(answers, found.later)
        self._edits.apply(f"New {self.kind} {name}", {file.path: file.data})
        self.viewer.open(self.view_kind, name)

    def new_file(self, name: str, path: str, near: str | None) -> LuaFile:
        """Return the file for a new name: `path`, or else one of that name beside the declaration `near`."""
        self.check_unused(name)
        beside = self.known[near].source.file if near and near in self.known else ""
        return file_for(self.workspace, name, path, beside)

    def check_unused(self, name: str) -> None:
        """Raise a `SprueError` unless a new declaration can have this name."""
        if not name.strip() or not name.isprintable():
            raise SprueError(f"{self.kind} {name!r} needs a name of printable text")
        if name in self.known:
            raise SprueError(f"{self.kind} {name!r} is declared already, at {self.known[name].source}")
        for fault in self.workspace.registry.lost.get((self.kind, name), ()):
            message = f"{self.kind} {name!r} is declared already, in {fault.file}, which does not run"
            raise SprueError(message, f"mend {fault.source} ({fault.message}), or choose another name")

    def _forget_what_is_gone(self, also: str | None = None) -> None:
        """Stop trying the attributes, and playing the clip, that an edit has taken away."""
        viewer, state, entity = self.viewer, self.viewer.state, self.entity
        if entity is None:
            return
        values = {path: text for path, text in state.values.items() if path in entity and path != also}
        viewer.state = state.but(values=values)
        part = entity.parts.get(state.part or "")
        model = (entity if part is None else part).instance.model
        if (state.part and part is None) or (state.clip and model.find_clip(state.clip) is None):
            viewer.state = viewer.state.but(anim=None, clip=None, part=None)
        if viewer.state != state:
            viewer.reload()
