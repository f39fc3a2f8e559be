"""Finds missing parts, functions, arguments, clips and joints in the scripts of an Object or a Model.

A fault is an error where the line cannot work, and a warning where the game or a test may make it work.
A part is traced as `OneOf` the Models that it may have.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.suggest import nearest, nearest_or_all
from sprue.entities import script_needs
from sprue.entities.calls import ENTITY_CALLS, PART_CALLS
from sprue.entities.data import holders_of
from sprue.entities.faults import errors, fault
from sprue.entities.lua.closures import Closure, Closures
from sprue.entities.lua.marshal import Function
from sprue.entities.lua.traced import MANY, VECTOR, LeftOut, OneOf, Prefix, choices, guard, one_of
from sprue.entities.lua.tracer import Frame, Tracer
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.script_facts import Facts
from sprue.entities.variants import ModelMeshes

_ENTITY = object()
_PARTS = object()
"""The table that `entity:parts()` gives."""
_MOST_PASSES = 8
_LONGEST_NAME = 100


class _Entry(NamedTuple):
    """A function that Sprue or the game calls."""

    function: Function
    arguments: list[object]
    name: str
    is_automatic: bool
    """Whether Sprue runs it unasked: it is an `on_spawn`, or a watch of an attribute that the Object has."""
    is_function: bool = False
    """Whether it is one of a Model's `functions`, which the game may never call."""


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
        self._found: dict[Diagnostic, None] = {}
        self._is_automatic = self._is_function = False

    def faults(self) -> list[Diagnostic]:
        # A call is followed only once, so the entries that make a fault certain go first.
        for entry in sorted(self._entries(), key=lambda entry: (not entry.is_automatic, entry.is_function)):
            function, arguments, name, self._is_automatic, self._is_function = entry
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
                yield _Entry(function, [part, MANY], name, False, is_function=True)

    def on_read(self, target: object, key: str) -> object:
        if target is _PARTS:
            self._facts.tested.add(key)
            return self._known_part(key)
        self._facts.read.add(key)
        return None

    def on_unknown_call(self, arguments: list[object]) -> None:
        self._facts.has_gaps |= _ENTITY in arguments

    def on_write(self, frame: Frame, token: int, target: object, key: object) -> None:
        if target is _ENTITY and key in ("position", "orientation"):
            message = f"this sets a plain Lua field, and not the Entity's {key}"
            self._report("place-as-field", frame.source(token), message, f"call :set_{key}(...)")
        elif target is _ENTITY or _models_of(target):
            if isinstance(key, str):
                self._facts.replaced.add(key)
            else:
                self._facts.extended |= set(choices(target))

    def on_method(
        self, frame: Frame, token: int, target: object, name: str, arguments: list[object]
    ) -> object:
        models = _models_of(target)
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
                self._check_needs(frame, source, _models_of(target), name, given)
            return _ENTITY if name in ("entity", "parent") else None
        if name in ("part", "detach"):
            script = frame.closure.script
            return self._part(frame, script.source(token, script.outline.closer(token + 1)), first)
        needs_path = name in ("set", "variable") or (name == "get" and len(given) == 1)
        if needs_path and isinstance(first, str):
            self._check_path(frame, source, first)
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
        return _part_of(self._models.get(name) if isinstance(name, str) else None for name in choices(model))

    def _part(self, frame: Frame, source: Source, name: object) -> OneOf | None:
        """Return the part of a name if its Models are known, and report a name that no part can have."""
        facts, declared = self._facts, self._object
        if declared is None:
            return None
        always_runs = self._is_automatic and not frame.conditions and isinstance(name, str)
        for each in (each for each in choices(name) if isinstance(each, str)):
            if not (each in declared.parts or each in facts.tested or facts.models_attached_as(each)):
                self._lacks_part(declared, source, each, is_certain=always_runs and not facts.has_gaps)
        return one_of(map(self._known_part, choices(name)))

    def _known_part(self, name: object) -> OneOf | None:
        if not self._object or not isinstance(name, str):
            return None
        facts, declared = self._facts, self._object.parts.get(name)
        attached = facts.models_attached_as(name)
        if declared:
            return _part_of([declared.model, *attached] if facts.may_detach(name) else [declared.model])
        return _part_of(attached) if name in facts.attached_names else None

    def _lacks_part(self, declared: ObjectType, source: Source, name: str, is_certain: bool) -> None:
        known = [*declared.parts, *self._facts.attached_names]
        message = f"Object {declared.name!r} has no part {name!r}"
        if meant := next((other for other in known if _is_slip(name, other)), None):
            self._report("part-missing", source, message, f"did you mean {meant!r}?")
        else:
            later = f'if the game attaches it, test entity:has_part("{name}") first'
            code = "part-missing" if is_certain else "part-doubtful"
            self._report(code, source, message, f"{nearest_or_all(name, known)}; {later}")

    def _check_path(self, frame: Frame, source: Source, path: str) -> None:
        """Report a path such as `pod1.load` whose first step can only be a part, and is none."""
        head, _, rest = path.partition(".")
        if rest and self._object and rest in self._object.variables:
            models: list[ModelType | ObjectType] = [self._object]
            models += [model for _, model in self._facts.attached if model]
            if all(head not in holders_of(known) for model in models for known in model.variables):
                self._part(frame, source, head)

    def _check_needs(
        self, frame: Frame, source: Source, models: list[ModelType], call: str, given: list[object]
    ) -> None:
        """Report each clip or joint that a call on a part names, and that none of its Models has."""
        model = models[0]
        for need in script_needs.needs_of(call, given):
            variants = [variant for each in models for variant in self._meshes(each).variants]
            if variant := need.unmet_in(variants, in_branch=frame.conditions > 0 or len(models) > 1):
                is_doubtful = self._is_function or (frame.may_be_for_others and not _is_own(frame, model))
                code = f"script-{need.kind}-{'doubtful' if is_doubtful else 'missing'}"
                mesh = f"in {variant.mesh}" if variant.mesh else "and no mesh"
                message = f"Model {model.name!r} has no {need.kind} {need.name!r} {mesh}"
                self._report(code, source, message, need.hint(variant))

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


def _is_own(frame: Frame, model: ModelType) -> bool:
    """Return whether the function that is being followed is written in a Model's own declaration."""
    inherited = model.parent.scripts if model.parent else []
    tokens = [script.token for script in model.scripts if all(script is not old for old in inherited)]
    return frame.closure.script.path == model.source.file and frame.closure.body.first in tokens


def _part_of(models: Iterable[ModelType | None]) -> OneOf | None:
    """Return a part of one of these Models, unless one is unknown or faulty, and so may have any function."""
    return one_of(model if model and not errors(model.faults) else None for model in models)


def _models_of(value: object) -> list[ModelType]:
    """Return the Models that a part may have. Any other value has none."""
    models = [choice for choice in choices(value) if isinstance(choice, ModelType)]
    return models if len(models) == len(choices(value)) else []


def _is_slip(typed: str, meant: str) -> bool:
    """Return whether a name is another but for case, or for one letter swapped, doubled or dropped inside.

    Names of parts that belong together differ otherwise: `pod3`, `gun_l`, `guns`.
    """
    if abs(len(typed) - len(meant)) > 1 or len(meant) > _LONGEST_NAME:
        return False
    typed, meant = typed.lower(), meant.lower()
    letters = [index for index, letter in enumerate(meant) if letter.isalpha()]
    doubled = [meant[: i + 1] + meant[i:] for i in letters]
    dropped = [meant[:i] + meant[i + 1 :] for i in letters[1:-1]]
    swapped = [meant[:i] + meant[i + 1] + meant[i] + meant[i + 2 :] for i in letters if i + 1 in letters]
    return typed in (meant, *doubled, *dropped, *swapped)
