"""The Models and Objects that a tree declares. Reading and checking them does not need the runtime."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import TypeVar

import msgspec

from sprue.core import limits
from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.errors import ContentError, LimitError, MissingLibraryError, SprueError
from sprue.core.excerpts import with_excerpts
from sprue.core.printable import printable
from sprue.core.suggest import nearest_or_all
from sprue.entities import model_type
from sprue.entities.declarations import Declaration, Node, declarations_of
from sprue.entities.faults import distinct, errors, fault, stopping
from sprue.entities.lua.closures import Closures
from sprue.entities.lua.sandbox import Sandbox
from sprue.entities.lua.script import Script
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.script_faults import script_faults
from sprue.entities.variants import VariantBuilder
from sprue.model import Resources

T = TypeVar("T", ModelType, ObjectType)

SUFFIX = ".lua"

_SMALL = 256
"""The largest `ModelType.size` whose copies do not count towards `limits.LUA_COPIES`."""
_MOST_HINTS = 200
"""How many unknown names get a suggestion, since each suggestion searches every Model."""

_log = logging.getLogger("sprue")


def log(found: Diagnostic) -> None:
    """Log a fault that does not stop a spawn."""
    hint = f" ({found.hint})" if found.hint else ""
    fails = ", which fails a check" if found.severity == "error" else ""
    _log.warning("%s", printable(f"{found.source}: {found.message}{hint} [{found.code}{fails}]"))


class Registry:
    """Runs every Lua file of a tree, once. Meshes are read only when a Model needs them."""

    def __init__(self, resources: Resources, listener: Callable[[Diagnostic], object] = log) -> None:
        """Run the files. `listener` is later given each warning about what is spawned, once."""
        self.resources = resources
        self.file_faults: list[Diagnostic] = []
        """The faults of the files that failed or were not run, and so declare nothing."""
        self.models: dict[str, ModelType] = {}
        """Every Model by name, faulty ones too. Parents come before their children."""
        self.meshes = cache(VariantBuilder(resources).meshes)
        """Returns a Model's variants with their clips and mounts, and its collision mesh."""
        self.lost: dict[tuple[str, str | None], list[Diagnostic]] = {}
        """The faults of the file that failed, by the kind and the name of each declaration in it."""
        self.scripts: list[Script] = []
        """The files that have run."""
        self._script_faults = cache(self._find_script_faults)
        self._without_lua: MissingLibraryError | None = None
        self._passed: set[ModelType | ObjectType] = set()
        self._copies = self._unknown = 0
        self._listener = listener
        self._told: set[Diagnostic] = set()

        bodies: dict[str, dict[str, Node]] = {"Model": {}, "Object": {}}
        for path in resources.tree.paths(SUFFIX):
            for found in self._run(path):
                first = bodies[found.kind].setdefault(found.name, found.body)
                if first is not found.body:
                    message = f"{found.kind} {found.name!r} is declared already, at {first.source}"
                    first.faults.append(fault("duplicate-name", found.body.source, message, "rename one"))
        self._read_models(bodies["Model"])
        self.objects = {
            name: ObjectType.read(name, body, self._part_model) for name, body in bodies["Object"].items()
        }
        """Every Object by name, faulty ones too."""

    @cached_property
    def sandbox(self) -> Sandbox:
        """The Lua state. It starts on first use, so that a tree without Lua files needs no lupa."""
        return Sandbox(self.resources.tree.read)

    def model(self, name: str) -> ModelType:
        """Return a Model that can be spawned, or raise a `SprueError` that says why it cannot."""
        return self._checked(self._named("Model", name, self.models))

    def object(self, name: str) -> ObjectType:
        """Return an Object that can be spawned, or raise a `SprueError` that says why it cannot."""
        return self._checked(self._named("Object", name, self.objects))

    def family(self, model: ModelType) -> list[ModelType]:
        """Return a Model and its descendants, parents first."""
        found = {model: None}
        for other in self.models.values():
            if other.parent in found:
                found[other] = None
        return list(found)

    def users(self, model: ModelType) -> list[ObjectType]:
        """Return the Objects that have a Model, or one of its descendants, as a part."""
        family = set(self.family(model))
        return [declared for declared in self.objects.values() if not family.isdisjoint(declared.models)]

    def is_loaded(self, name: str) -> bool:
        """Return whether `model` has given out this Model before, and so has read its meshes."""
        return self.models.get(name) in self._passed

    def faults(self, declared: ModelType | ObjectType) -> list[Diagnostic]:
        """Return the faults of a Model or an Object, and of all that it uses."""
        meshes = [found for model in declared.models for found in self.meshes(model).faults]
        bones = self._missing_bones(declared) if isinstance(declared, ObjectType) else ()
        return [*declared.faults, *meshes, *bones, *self._script_faults(declared)]

    def graded(self, faults: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Return faults with the tree's own severities, without repeats and those that are turned off."""
        severity = self.resources.settings.severity
        graded = (msgspec.structs.replace(found, severity=severity(found.code)) for found in distinct(faults))
        return [found for found in graded if found.severity != "off"]

    def _checked(self, declared: T) -> T:
        """Raise the errors of a declaration, or else report its warnings once and return it."""
        if declared not in self._passed:
            self.warn(self.faults(declared))
            self._passed.add(declared)
        return declared

    def warn(self, faults: list[Diagnostic]) -> None:
        """Raise the faults that are errors by default or in this tree, or else report the new ones.

        A fault of a script is only reported, since it does no harm until its line runs.
        """
        graded = self.graded(faults)
        self._refuse(stopping(faults) or stopping(graded))
        for found in graded:
            if found not in self._told:
                self._told.add(found)
                self._listener(found)

    def _refuse(self, faults: Iterable[Diagnostic]) -> None:
        if found := errors(faults):
            raise ContentError(with_excerpts(found, self.resources.tree.read))

    def _named(self, kind: str, name: str, known: Mapping[str, T]) -> T:
        if isinstance(name, str) and name in known:
            return known[name]
        if self._without_lua:
            raise self._without_lua
        self._refuse(self.lost.get((kind, str(name)), ()))
        hint = nearest_or_all(str(name), known)
        if kind == "Object" and str(name) in self.models:
            hint = f'that is a Model; declare Object "{name}" {{ parts = {{ {{ "{name}" }} }} }}'
        elif self.file_faults:
            hint += f"; it may be in a file that failed: {self.file_faults[0]}"
        raise SprueError(f"no {kind} is named {name!r}", hint)

    def _run(self, path: str) -> list[Declaration]:
        try:
            script = Script(path, self.resources.tree.read(path))
        except SprueError as error:
            code = "lua-limit" if isinstance(error, LimitError) else "lua-syntax"
            self.file_faults.append(fault(code, Source(path), error.message, error.hint))
            return []
        try:
            found = declarations_of(script, self.sandbox)
        except MissingLibraryError as error:
            self._without_lua = error
            self.file_faults.append(fault("lua-not-run", Source(path), error.message, error.hint))
            return []
        except ContentError as error:
            self.file_faults += error.diagnostics
            for written in script.outline.declarations:
                self.lost[written.kind, written.name] = list(error.diagnostics)
            return []
        self.scripts.append(script)
        return found

    @cached_property
    def closures(self) -> Closures:
        """Finds the text of the functions that the declarations hold."""
        return Closures(self.sandbox, self.scripts)

    @cached_property
    def _parents(self) -> set[ModelType | None]:
        return {model.parent for model in self.models.values()}

    def _find_script_faults(self, declared: ModelType | ObjectType) -> list[Diagnostic]:
        """Read a declaration's scripts, but not a parent's, which may call what only its children have."""
        if errors(declared.faults) or declared in self._parents:
            return []
        return script_faults(declared, self.models, self.closures, self.meshes)

    def _read_models(self, bodies: dict[str, Node]) -> None:
        """Build each Model after its parent. A line of ancestors may be too long for recursion."""
        keys = {name: body.record(*model_type.KEYS) for name, body in bodies.items()}
        for start in bodies:
            line: dict[str, None] = {}
            name: str | None = start
            while name is not None and name not in self.models:
                line[name] = None
                node = keys[name].get("parent")
                name = self._declared(node, "unknown-parent", bodies) if node else None
                if node and name in line:
                    cycle = [*list(line)[list(line).index(name) :], name]
                    shown = " -> ".join(cycle if len(cycle) < 12 else [*cycle[:8], "...", *cycle[-2:]])
                    node.report("parent-cycle", f"these Models descend from each other: {shown}")
                    name = None
            parent = None if name is None else self.models[name]
            for name in reversed(line):
                parent = parent and self._within_copy_limit(parent, bodies[name])
                parent = self.models[name] = ModelType(name, bodies[name], keys[name], parent)

    def _declared(self, node: Node, code: str, known: Collection[str]) -> str | None:
        """Return the known Model name in `node`, or report it. A file that failed is blamed in its place."""
        name = node.text()
        if name is None or name in known:
            return name
        if ("Model", name) in self.lost:
            node.faults += self.lost["Model", name]
        else:
            self._unknown += 1
            hint = nearest_or_all(name, known) if self._unknown <= _MOST_HINTS else ""
            node.report(code, f"no Model is named {name!r}", hint)
        return None

    def _part_model(self, node: Node) -> ModelType | None:
        name = self._declared(node, "unknown-model", self.models)
        return None if name is None else self._within_copy_limit(self.models[name], node)

    def _within_copy_limit(self, model: ModelType, user: Node) -> ModelType | None:
        """Count one more copy of a Model's tables, and return the Model unless that passes the limit.

        Every child and every part copies them, so a short script could otherwise ask for billions of entries.
        """
        if model.size <= _SMALL:
            return model
        self._copies += model.size
        return model if user.within(limits.LUA_COPIES, self._copies) else None

    def _missing_bones(self, declared: ObjectType) -> Iterator[Diagnostic]:
        for part in declared.parts.values():
            if part.bone and part.host in declared.parts:
                variants = self.meshes(declared.parts[part.host].model).variants
                for model in (each.model for each in variants if part.bone not in each.model.rig.index):
                    message = f"no bone {part.bone!r} in {model.path}, the mesh of part {part.host!r}"
                    hint = nearest_or_all(part.bone, model.rig.names)
                    yield fault("unknown-bone", part.source, message, hint)
