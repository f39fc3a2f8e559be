"""Finds the parts, functions and arguments that the scripts of an Object or a Model ask for in vain.

A fault is an error where the line cannot work, and a warning where the game or a test may make it work.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.suggest import nearest, nearest_or_all
from sprue.entities.calls import ENTITY_CALLS, PART_CALLS
from sprue.entities.data import holders_of
from sprue.entities.faults import errors, fault
from sprue.entities.lua.closures import Closure, Closures
from sprue.entities.lua.marshal import Function
from sprue.entities.lua.tracer import MANY, VECTOR, Frame, LeftOut, Prefix, Tracer, guard
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType

_ENTITY = object()
_MOST_PASSES = 8
_LONGEST_NAME = 100


class _Part(NamedTuple):
    """A part, with each Model that it may have."""

    models: tuple[ModelType, ...]


@dataclass
class _Facts:
    """What any script of an Object does, which bears on all its other scripts."""

    attached: dict[tuple[str | Prefix, ModelType | None], None] = field(default_factory=dict)
    """The name and the Model of each part that is attached. A computed Model is `None`."""
    detached: set[str | Prefix] = field(default_factory=set)
    tested: set[str] = field(default_factory=set)
    """The parts that `has_part` or `has` asks about."""
    read: set[str] = field(default_factory=set)
    """The fields that are read without being called, as in `if gun.aim then`."""
    replaced: set[str] = field(default_factory=set)
    """The fields that are assigned on a proxy, and so hide its function of that name."""
    extended: set[object] = field(default_factory=set)
    """The proxies that are given fields with computed names."""

    @property
    def size(self) -> int:
        return sum(map(len, vars(self).values()))


def script_faults(
    declared: ModelType | ObjectType, models: Mapping[str, ModelType], closures: Closures
) -> list[Diagnostic]:
    """Return the faults of the scripts that an Object runs, or that a Model runs in any Object."""
    facts, found = _Facts(), []
    for _ in range(_MOST_PASSES):  # an attached Model brings scripts of its own
        size, tracer = facts.size, _ScriptTracer(declared, models, closures, facts)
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
        facts: _Facts,
    ) -> None:
        super().__init__(closures)
        self._declared, self._models, self._facts = declared, models, facts
        self._object = declared if isinstance(declared, ObjectType) else None
        self._found: dict[Diagnostic, None] = {}

    def faults(self) -> list[Diagnostic]:
        for function, arguments, name in self._entries():
            with suppress(RecursionError):  # a chain of hundreds of operators
                if isinstance(closure := self.closures.of(function, name), Closure):
                    is_own = arguments == [_ENTITY] and closure.body.first == function.token
                    self.enter(closure, arguments, not is_own or closure.body.is_nested, name)
        return list(self._found)

    def _entries(self) -> Iterator[tuple[Function, list[object], str]]:
        """Yield each function that Sprue or the game calls, with its arguments and its name."""
        if self._object and self._object.on_spawn:
            yield self._object.on_spawn, [_ENTITY], "on_spawn"
        attached = (model for _, model in self._facts.attached if model and not errors(model.faults))
        for model in dict.fromkeys([*self._declared.models, *attached]):
            part: object = _Part((model,))
            yield from [(model.on_spawn, [part], "on_spawn")] if model.on_spawn else ()
            yield from ((function, [part, None], path) for path, function in model.watches.items())
            yield from ((function, [part, MANY], name) for name, function in model.functions.items())

    def on_read(self, target: object, key: str) -> object:
        self._facts.read.add(key)
        return None

    def on_write(self, frame: Frame, token: int, target: object, key: object) -> None:
        if target is _ENTITY and key in ("position", "orientation"):
            message = f"this sets a plain Lua field, and not the Entity's {key}"
            self._report("place-as-field", frame.source(token), message, f"call :set_{key}(...)")
        elif target is _ENTITY or isinstance(target, _Part):
            if isinstance(key, str):
                self._facts.replaced.add(key)
            else:
                self._facts.extended |= set(target.models) if isinstance(target, _Part) else {target}

    def on_method(
        self, frame: Frame, token: int, target: object, name: str, arguments: list[object]
    ) -> object:
        models = target.models if isinstance(target, _Part) else ()
        calls = PART_CALLS if models else ENTITY_CALLS if target is _ENTITY else None
        own = [model.functions[name] for model in models if name in model.functions]
        if calls is None or name in self._facts.replaced:
            self._note(name, arguments[1:])
        elif own:
            callees = {self.closures.of(function, name) for function in own}
            return self.call(frame, token, callees.pop() if len(callees) == 1 else None, arguments, name)
        elif name in calls:
            return self._request(frame, token, target, name, calls[name], arguments)
        elif name not in self._facts.read and name not in self.closures.assigned_fields:
            self._lacks_function(frame, token, models, name, calls)
        return MANY

    def on_left_out(self, frame: Frame, token: int, name: str, left_out: list[LeftOut]) -> None:
        needed = [value.name for value in left_out if value.fails]
        is_optional = not name or any(value.is_guarded for value in left_out)
        wanted = needed or [value.name for value in left_out if not is_optional and value.name[0] != "_"]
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
        self._note(name, given)
        first, second = (*given, None, None)[:2]
        if name == "turn_joint" and second is VECTOR:  # an axis needs its angle
            self.need(frame, *given[2:])
        guard(*given[least:])
        if target is not _ENTITY:
            return _ENTITY if name in ("entity", "parent") else None
        if name in ("part", "detach"):
            script = frame.closure.script
            return self._part(script.source(token, script.outline.closer(token + 1)), first)
        needs_path = name in ("set", "variable") or (name == "get" and len(given) == 1)
        if needs_path and isinstance(first, str):
            self._check_path(source, first)
        elif name == "watch":
            self.call(frame, token, second, [None], "the watch")
        elif name == "attach":
            return self._attach(source, first, second.get("at") if isinstance(second, dict) else second)
        return None

    def _note(self, name: str, given: list[object]) -> None:
        """Add to the facts what a call does if it is made on the Entity, even where that is not certain."""
        first = given[0] if given else None
        if name in ("has_part", "has") and isinstance(first, str):
            self._facts.tested.add(first.partition(".")[0])
        elif name == "detach":
            self._facts.detached.add(_pattern(first))
        elif name == "attach" and given:
            has_options = len(given) > 2 or not isinstance(given[-1], str | Prefix)
            options = given[-1] if has_options else {}
            part = options.get("name", first) if isinstance(options, dict) and None not in options else None
            model = self._models.get(first) if isinstance(first, str) else None
            self._facts.attached[_pattern(part), model] = None

    def _attach(self, source: Source, model: object, at: object) -> _Part | None:
        if isinstance(at, str) or (isinstance(at, Prefix) and "." in at.text):
            self._part(source, (at if isinstance(at, str) else at.text).partition(".")[0])
        if not isinstance(model, str):
            return None
        if model not in self._models:
            hint = nearest_or_all(model, self._models)
            self._report("model-missing", source, f"no Model is named {model!r}", hint)
        return _sound([self._models.get(model)])

    def _part(self, source: Source, name: object) -> _Part | None:
        """Return the part of a name if its Models are known, and report a name that no part can have."""
        if not self._object or not isinstance(name, str):
            return None
        facts, declared = self._facts, self._object.parts.get(name)
        may_change = not declared or any(_matches(pattern, name) for pattern in facts.detached)
        models = [model for pattern, model in facts.attached if may_change and _matches(pattern, name)]
        if declared or any(pattern == name for pattern, _ in facts.attached):
            return _sound([declared.model, *models] if declared else models)
        if not models and name not in facts.tested:
            known = [*self._object.parts, *(part for part, _ in facts.attached if isinstance(part, str))]
            message = f"Object {self._object.name!r} has no part {name!r}"
            if meant := next((other for other in known if _is_slip(name, other)), None):
                self._report("part-misspelt", source, message, f"did you mean {meant!r}?")
            else:
                later = f'if the game attaches it, test entity:has_part("{name}") first'
                self._report("part-missing", source, message, f"{nearest_or_all(name, known)}; {later}")
        return None

    def _check_path(self, source: Source, path: str) -> None:
        """Report a path such as `pod1.load` whose first step can only be a part, and is none."""
        head, _, rest = path.partition(".")
        if rest and self._object and rest in self._object.variables:
            models: list[ModelType | ObjectType] = [self._object]
            models += [model for _, model in self._facts.attached if model]
            if all(head not in holders_of(known) for model in models for known in model.variables):
                self._part(source, head)

    def _lacks_function(
        self, frame: Frame, token: int, models: tuple[ModelType, ...], name: str, calls: Collection[str]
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


def _sound(models: list[ModelType | None]) -> _Part | None:
    """Return a part of one of these Models, unless one is unknown or faulty, and so may have any function."""
    sound = [model for model in models if model and not errors(model.faults)]
    return _Part(tuple(dict.fromkeys(sound))) if len(sound) == len(models) else None


def _pattern(name: object) -> str | Prefix:
    return name if isinstance(name, str | Prefix) else Prefix("")


def _matches(pattern: str | Prefix, name: str) -> bool:
    return name.startswith(pattern.text) if isinstance(pattern, Prefix) else name == pattern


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
