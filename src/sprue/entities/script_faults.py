"""Finds missing parts, functions, arguments, clips and joints in the scripts of an Object or a Model.

A fault is an error where the line cannot work, and a warning where the game or a test may make it work.
A part is traced as `OneOf` the Models that it may have.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.suggest import nearest, nearest_or_all
from sprue.entities import script_needs
from sprue.entities.calls import ENTITY_CALLS, PART_CALLS
from sprue.entities.faults import errors, fault
from sprue.entities.lua.closures import Closure, Closures
from sprue.entities.lua.marshal import Function
from sprue.entities.lua.traced import MANY, VECTOR, LeftOut, OneOf, Prefix, choices, guard, one_of
from sprue.entities.lua.tracer import Frame, Tracer
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.script_facts import Facts
from sprue.entities.script_parts import KnownParts, models_of, part_of
from sprue.entities.variants import ModelMeshes

_ENTITY = object()
_PARTS = object()
"""The table that `entity:parts()` gives."""
_MOST_PASSES = 8


class _Entry(NamedTuple):
    """A function that Sprue or the game calls."""

    function: Function
    arguments: list[object]
    name: str
    is_automatic: bool
    """Whether Sprue runs it unasked: it is an `on_spawn`, or a watch of an attribute that the Object has."""


def script_faults(
    declared: ModelType | ObjectType,
    models: Mapping[str, ModelType],
    closures: Closures,
    meshes: Callable[[ModelType], ModelMeshes],
) -> list[Diagnostic]:
    """Return the faults of the scripts that an Object runs, or that a Model runs in any Object."""
    facts, found = Facts(), []
    for _ in range(_MOST_PASSES):  # an attached Model brings scripts of its own
        size, tracer = facts.size, _ScriptTracer(declared, models, closures, meshes, facts)
        found = tracer.faults()
        if facts.size == size:
            break
    certain = {diagnostic.source for diagnostic in errors(found)}
    return [d for d in found if d.severity == "error" or d.source not in certain]


class _ScriptTracer(Tracer):
    """One pass over the scripts, which adds to `facts`. Its faults hold once a pass adds nothing."""

    def __init__(
        self,
        declared: ModelType | ObjectType,
        models: Mapping[str, ModelType],
        closures: Closures,
        meshes: Callable[[ModelType], ModelMeshes],
        facts: Facts,
    ) -> None:
        super().__init__(closures)
        self._declared, self._models, self._meshes, self._facts = declared, models, meshes, facts
        self._object = declared if isinstance(declared, ObjectType) else None
        self._parts = KnownParts(self._object, facts) if self._object else None
        self._found: dict[Diagnostic, None] = {}
        self._is_automatic = False

    def faults(self) -> list[Diagnostic]:
        # A call is followed only once, so the entries that make a fault certain go first.
        for entry in sorted(self._entries(), key=lambda entry: not entry.is_automatic):
            function, arguments, name, self._is_automatic = entry
            with suppress(RecursionError):  # a chain of hundreds of operators
                if isinstance(closure := self.closures.of(function, name), Closure):
                    is_own = arguments == [_ENTITY] and closure.body.first == function.token
                    self.enter(closure, arguments, not is_own or closure.body.is_nested, name)
        return list(self._found)

    def _entries(self) -> Iterator[_Entry]:
        if self._object and self._object.on_spawn:
            yield _Entry(self._object.on_spawn, [_ENTITY], "on_spawn", True)
        attached = (model for _, model in self._facts.attached if model and not errors(model.faults))
        for model in dict.fromkeys([*self._declared.models, *attached]):
            part = OneOf((model,))
            if model.on_spawn:
                yield _Entry(model.on_spawn, [part], "on_spawn", True)
            for path, functions in model.watches.items():
                for function in functions:
                    yield _Entry(function, [part, None], path, path in self._declared.variables)
            for name, function in model.functions.items():
                yield _Entry(function, [part, MANY], name, False)

    def on_read(self, target: object, key: str) -> object:
        if target is _PARTS:
            self._facts.tested.add(key)
            return self._parts and self._parts.named(key)
        self._facts.read.add(key)
        return None

    def on_unknown_call(self, arguments: list[object]) -> None:
        self._facts.has_gaps |= _ENTITY in arguments

    def on_write(self, frame: Frame, token: int, target: object, key: object) -> None:
        if target is _ENTITY and key in ("position", "orientation"):
            message = f"this sets a plain Lua field, and not the Entity's {key}"
            self._report("place-as-field", frame.source(token), message, f"call :set_{key}(...)")
        elif target is _ENTITY or models_of(target):
            if isinstance(key, str):
                self._facts.replaced.add(key)
            else:
                self._facts.extended |= set(choices(target))

    def on_method(
        self, frame: Frame, token: int, target: object, name: str, arguments: list[object]
    ) -> object:
        models = models_of(target)
        calls = PART_CALLS if models else ENTITY_CALLS if target is _ENTITY else None
        own = [model.functions[name] for model in models if name in model.functions]
        if calls is None or name in self._facts.replaced:
            self._facts.note(name, arguments[1:], self._models)
            self.on_unknown_call(arguments)
        elif own:
            callees = {self.closures.of(function, name) for function in own}
            return self.call(frame, token, callees.pop() if len(callees) == 1 else None, arguments, name)
        elif name in calls:
            return self._request(frame, token, target, name, calls[name], arguments)
        elif name not in self._facts.read and name not in self.closures.assigned_functions:
            self._lacks_function(frame, token, models, name, calls)
        return MANY

    def on_left_out(self, frame: Frame, token: int, name: str, left_out: list[LeftOut]) -> None:
        needed = [value.name for value in left_out if value.fails]
        # The parameters after an optional one are taken as optional too.
        untested = takewhile(lambda value: not value.is_guarded, left_out if name else ())
        wanted = needed or [value.name for value in untested if not value.name.startswith("_")]
        if not wanted:
            return
        versions = {model.functions.get(name) for model in self._models.values()} - {None}
        is_certain = needed and not (frame.may_be_for_others and len(versions) > 1)
        message = (
            f"{repr(name) if name else 'this function'} is called with too few arguments: "
            f"it {'fails without' if is_certain else 'gets nil for'} {', '.join(map(repr, wanted))}"
        )
        hint = f"pass it, or give it a default with {wanted[0]} = {wanted[0]} or ..."
        code = "too-few-arguments" if is_certain else "argument-left-out"
        self._report(code, frame.source(token), message, hint)

    def _request(
        self, frame: Frame, token: int, target: object, name: str, least: int, arguments: list[object]
    ) -> object:
        """Check one of Sprue's own calls, and return its result."""
        given, source = arguments[1:], frame.source(token)
        if len(arguments) <= least and arguments[-1:] != [MANY]:
            message = f"{name!r} is called with too few arguments: it takes {least}, after a colon"
            self._report("too-few-arguments", source, message, f"write :{name}({', '.join(['...'] * least)})")
        self.need(frame, *given[: least - (name in ("has", "has_part"))])
        self._facts.note(name, given, self._models)
        first, second = (*given, None, None)[:2]
        if name == "turn_joint" and second is VECTOR:  # an axis needs its angle
            self.need(frame, *given[2:])
        guard(*given[least:])
        if target is not _ENTITY:
            if name == "on":
                self.call(frame, token, second, [target], "the listener")
            elif name in script_needs.CALLS:
                self._check_needs(frame, source, models_of(target), name, given)
            return _ENTITY if name in ("entity", "parent") else None
        if name in ("part", "detach"):
            script = frame.closure.script
            return self._part(frame, script.source(token, script.outline.closer(token + 1)), first)
        needs_path = name in ("set", "variable") or (name == "get" and len(given) == 1)
        if needs_path and isinstance(first, str):
            self._part(frame, source, self._parts and self._parts.named_in(first))
        elif name == "watch":
            self.call(frame, token, second, [None], "the watch")
        elif name == "attach":
            at = second.get("at") if isinstance(second, dict) else second
            return self._attach(frame, source, first, at)
        return _PARTS if name == "parts" else None

    def _attach(self, frame: Frame, source: Source, model: object, at: object) -> OneOf | None:
        if isinstance(at, str) or (isinstance(at, Prefix) and "." in at.text):
            self._part(frame, source, (at if isinstance(at, str) else at.text).partition(".")[0])
        for name in choices(model):
            if isinstance(name, str) and name not in self._models:
                hint = nearest_or_all(name, self._models)
                self._report("model-undeclared", source, f"no Model is named {name!r}", hint)
        return part_of(self._models.get(name) if isinstance(name, str) else None for name in choices(model))

    def _part(self, frame: Frame, source: Source, name: object) -> OneOf | None:
        """Return the part of a name if its Models are known, and report a name that no part can have."""
        if self._parts is None:
            return None
        self._found |= dict.fromkeys(self._parts.faults(source, name, self._always_runs(frame)))
        return one_of(map(self._parts.named, choices(name)))

    def _check_needs(
        self, frame: Frame, source: Source, models: list[ModelType], call: str, given: list[object]
    ) -> None:
        """Report the clips and joints that a call on a part names, and that the part's meshes lack."""
        if needs := script_needs.needs_of(call, given):
            variants = [(model, variant) for model in models for variant in self._meshes(model).variants]
            is_in_branch = frame.conditions > 0 or len(models) > 1
            found = needs.faults(source, variants, self._always_runs(frame), is_in_branch)
            self._found |= dict.fromkeys(found)

    def _always_runs(self, frame: Frame) -> bool:
        return self._is_automatic and not frame.conditions

    def _lacks_function(
        self, frame: Frame, token: int, models: list[ModelType], name: str, calls: Collection[str]
    ) -> None:
        if not self._facts.extended.isdisjoint(models or [_ENTITY]):
            return
        having = [model.name for model in self._models.values() if name in model.functions]
        owner = f"Model {models[0].name!r}" if models else "an Entity"
        hint = "add it to the Model's `functions`" if models else "call it on a part, as in entity:part(name)"
        if having:
            hint = f"Model {having[0]!r} has it; {hint}"
        else:
            hint = nearest(name, [*(known for model in models for known in model.functions), *calls]) or hint
        is_doubtful = having and models and frame.may_be_for_others
        if is_doubtful:
            hint += f", or test with `if part.{name} then`"
        code = "function-doubtful" if is_doubtful else "function-missing"
        self._report(code, frame.source(token), f"{owner} has no function {name!r}", hint)

    def _report(self, code: str, source: Source, message: str, hint: str) -> None:
        self._found[fault(code, source, message, hint)] = None
