"""Finds the faults that an edit of Lua files would bring, and those that it has brought to others."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import SprueError
from sprue.core.rules import RULES
from sprue.entities.audit import spawn_errors, unknown_watches
from sprue.entities.catalog import Catalog
from sprue.entities.faults import distinct, errors
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import Registry
from sprue.entities.trials import watch_failures
from sprue.entities.writer import Kind
from sprue.workspace.workspace import Workspace

Declared = ModelType | ObjectType

_NOT_APPLIED = ("type-mismatch", "part-shadowed")
"""Warnings of values that do not do what they say."""
_MOST_USERS = 32
"""How many of the declarations that use an open Model have their scripts checked with it."""


class Faults(NamedTuple):
    """The faults of some declarations, by how sure they are to do harm."""

    stopping: list[Diagnostic]
    """What stops a spawn, and each value that is not applied."""
    later: list[Diagnostic]
    """What fails only once a script runs, and what may show only because an older fault is mended."""


def declared_in(registry: Registry, kind: Kind) -> Mapping[str, Declared]:
    """Return the Models, or the Objects, by name."""
    return registry.models if kind == "Model" else registry.objects


def new_faults(
    workspace: Workspace, files: Mapping[str, bytes | None], kind: Kind, name: str, like: str | None = None
) -> Faults:
    """Return the faults that changed files would add to a declaration, and to those that use it.

    A new declaration is not blamed for the scripts of the one that it is `like`: its parent or its template.
    """
    old = workspace.catalog
    with workspace.trying(files) as catalog:
        found = Faults(added(catalog.registry.file_faults, old.registry.file_faults), [])
        for each_kind, declared in _affected(catalog.registry, kind, name):
            known = declared_in(old.registry, each_kind)
            before = known.get(declared.name) or known.get(like or "")
            doubts = declared.name in known
            had = _faults(old, before, doubts) if before else Faults([], [])
            has = _faults(catalog, declared, doubts)
            if declared.name in known and any(fault.severity == "error" for fault in had.stopping):
                found.later.extend(added(has.stopping, had.stopping))
            else:
                found.stopping.extend(added(has.stopping, had.stopping))
                found.later.extend(added(has.later, had.later))
    return Faults(*(list(dict.fromkeys(faults)) for faults in found))


def faults_around(workspace: Workspace, declared: Declared) -> list[Diagnostic]:
    """Return the faults of a declaration, the errors of what uses it, and those in any other's text."""
    registry = workspace.registry
    found = workspace.faults(declared)
    if isinstance(declared, ModelType):
        own = declared.own_watches.values()
        found += registry.graded(fault for fault in unknown_watches(registry) if fault.source in own)
        for _, user in _affected(registry, "Model", declared.name)[1 : _MOST_USERS + 1]:
            found += errors(registry.graded(registry.faults(user)))
            found += watch_failures(workspace.catalog, user)
    every: list[Declared] = [*registry.models.values(), *registry.objects.values()]
    found += errors(registry.graded(fault for each in every for fault in each.faults))
    return distinct(found)


def refuse(faults: Iterable[Diagnostic]) -> None:
    """Raise the first of an edit's new faults, if it has any."""
    for fault in faults:
        raise SprueError(f"Not applied: {fault.message} ({fault.source})", fault.hint)


def added(faults: list[Diagnostic], before: list[Diagnostic]) -> list[Diagnostic]:
    """Return the faults of each kind of which there are more now. An edit may move or reword the old ones."""
    more = Counter(fault.code for fault in faults) - Counter(fault.code for fault in before)
    told = {fault.message for fault in before}
    grown = [fault for fault in faults if fault.code in more]
    return [fault for fault in grown if fault.message not in told] or grown


def _faults(catalog: Catalog, declared: Declared, with_doubts: bool) -> Faults:
    """Return what is wrong with a declaration. Doubts are the faults of lines that may never run."""
    graded = catalog.registry.graded(catalog.registry.faults(declared))
    harmful = [fault for fault in graded if fault.severity == "error" or fault.code in _NOT_APPLIED]
    stopping = [fault for fault in harmful if RULES[fault.code].stops_model]
    in_scripts = [fault for fault in harmful if not RULES[fault.code].stops_model]
    if isinstance(declared, ObjectType) and all(fault.severity != "error" for fault in stopping):
        stopping += spawn_errors(catalog, declared)
    in_scripts += watch_failures(catalog, declared)
    told = {(fault.file, fault.line) for fault in in_scripts}
    doubts = [f for f in graded if f.code.endswith("-doubtful") and (f.file, f.line) not in told]
    return Faults(stopping, in_scripts + doubts * with_doubts)


def _affected(registry: Registry, kind: Kind, name: str) -> list[tuple[Kind, Declared]]:
    """Return an Object alone; or a Model, its descendants, and the Objects that may have or attach one."""
    if name not in declared_in(registry, kind):
        return []
    if kind == "Object":
        return [("Object", registry.objects[name])]
    model = registry.models[name]
    attaching = {script.path for script in registry.scripts if "attach" in script.text}
    users = [
        *registry.users(model),
        *(each for each in registry.objects.values() if _files(each) & attaching),
    ]
    return [
        *(("Model", each) for each in registry.family(model)),
        *(("Object", user) for user in dict.fromkeys(users)),
    ]


def _files(declared: ObjectType) -> set[str]:
    """Return the files whose scripts an Object starts with."""
    models = [each for model in declared.models for each in (model, *model.ancestors)]
    return {declared.source.file, *(model.source.file for model in models)}
