"""Follows values through Lua functions without running them, into every branch and every callback.

A value is a `str`, one of those in `traced` and `closures`, one of a subclass's own, or `None` if unknown.
A variable that is assigned again is unknown throughout, so the order of the statements does not matter to it.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

from sprue.core.diagnostics import Source
from sprue.entities.lua import nodes
from sprue.entities.lua.closures import Builtin, Captured, Closure, Closures
from sprue.entities.lua.nodes import Expression, Literal, Local, Statement
from sprue.entities.lua.traced import (
    MANY,
    VECTOR,
    LeftOut,
    Listed,
    OneOf,
    Prefix,
    choices,
    guard,
    joined,
    listed,
    one_of,
)

_DEEPEST = 12
_MOST_CALLS = 5_000
_GIVES_MANY = ("math.modf", "string.byte", "string.unpack", "table.unpack", "utf8.codepoint", "utf8.codes")


@dataclass
class Frame:
    """The state of one function that is being followed."""

    closure: Closure
    scope: dict[Local, object]
    conditions: int = 0
    """How many tests stand between the first function's start and this point."""
    is_shared: bool = True
    """Whether the text may serve other Objects or parts too."""
    depth: int = 0
    leaves: int = 0
    results: list[object] = field(default_factory=list)

    @property
    def may_be_for_others(self) -> bool:
        """Whether this point lies in a branch that only other Objects or parts may reach."""
        return self.is_shared and self.conditions > 0

    def source(self, token: int) -> Source:
        return self.closure.script.source(token, token)


class Tracer(ABC):
    """Follows functions. A subclass gives meaning to the fields and methods of its own values."""

    def __init__(self, closures: Closures) -> None:
        self.closures = closures
        self._results: dict[tuple[object, ...], object] = {}

    @abstractmethod
    def on_read(self, target: object, key: str) -> object:
        """Return the value of a field that is read, and not called at once."""

    @abstractmethod
    def on_write(self, frame: Frame, token: int, target: object, key: object) -> None:
        """Take note of an assignment to a field."""

    @abstractmethod
    def on_method(
        self, frame: Frame, token: int, target: object, name: str, arguments: list[object]
    ) -> object:
        """Return the result of a call of a field. After a colon, `target` is also the first argument."""

    @abstractmethod
    def on_unknown_call(self, arguments: list[object]) -> None:
        """Take note of a call that cannot be followed."""

    @abstractmethod
    def on_left_out(self, frame: Frame, token: int, name: str, left_out: list[LeftOut]) -> None:
        """Judge a call of the function `name` that leaves out some parameters."""

    def enter(self, closure: Closure, arguments: list[object], is_shared: bool, name: str) -> None:
        """Follow a function that is called from outside."""
        outside = Frame(closure, {})
        self.call(outside, closure.body.first, closure, arguments, name, is_shared)

    def call(
        self, frame: Frame, token: int, callee: object, given: list[object], name: str, is_shared: bool = True
    ) -> object:
        """Follow a call, and return its result."""
        if isinstance(callee, Builtin):
            return self._builtin(frame, callee.name, given)
        if isinstance(callee, OneOf):
            return self._call_each(frame, token, callee, given)
        if not isinstance(callee, Closure) or frame.depth >= _DEEPEST or len(self._results) >= _MOST_CALLS:
            self.need(frame, callee)
            self.on_unknown_call(given)
            return MANY
        values = [None if value is MANY or isinstance(value, dict) else value for value in given]
        key = (callee, token, frame.closure.script, frame.conditions, *values)
        if key not in self._results:
            self._results[key] = MANY  # for a function that calls itself
            parameters = callee.body.parameters
            rest = [] if given[-1:] == [MANY] else parameters[len(given) :]
            left_out = [LeftOut(parameter.name, frame.conditions) for parameter in rest]
            inner = Frame(callee, dict(callee.scope), frame.conditions, is_shared, frame.depth + 1)
            _bind(inner, parameters, [*values, *left_out])
            self._block(inner, callee.body.statements)
            is_single = len(inner.results) == 1 and not isinstance(inner.results[0], LeftOut | dict)
            self._results[key] = inner.results[0] if is_single else MANY if MANY in inner.results else None
            if left_out:
                self.on_left_out(frame, token, name, left_out)
        return self._results[key]

    def need(self, frame: Frame, *values: object) -> None:
        """Note that `nil` fails in the place of these values."""
        for value in values:
            if isinstance(value, LeftOut) and not value.is_guarded and value.conditions == frame.conditions:
                value.fails = True

    def _call_each(self, frame: Frame, token: int, callees: OneOf, given: list[object]) -> object:
        """Follow each function of a table. They get only the arguments that all of them name alike."""
        closures = [callee for callee in callees.values if isinstance(callee, Closure)]
        columns = zip(given, *(closure.body.parameters for closure in closures), strict=False)
        alike = [value if len({each.name for each in column}) == 1 else None for value, *column in columns]
        branch = replace(frame, conditions=frame.conditions + 1)
        for closure in closures:
            self.call(branch, token, closure, [*alike, MANY], "")
        self.on_unknown_call(given)
        return MANY

    def _block(self, frame: Frame, statements: list[Statement]) -> None:
        for statement in statements:
            match statement:
                case nodes.Declare(names, values):
                    _bind(frame, names, [])  # a local function sees its own name
                    _bind(frame, names, [self._value(frame, value) for value in values])
                case nodes.Assign(targets, values):
                    self._values(frame, values)
                    for target in targets:
                        self._assign(frame, target)
                case nodes.Branches(blocks):
                    conditions, leaves = frame.conditions, frame.leaves
                    if required := _required(*blocks[0]):
                        self.need(frame, self._value(frame, required))
                    for test, block in blocks:
                        guard(test and self._value(frame, test))
                        frame.conditions = conditions + 1
                        self._block(frame, block)
                    frame.conditions = conditions + (frame.leaves > leaves)
                case nodes.Leave(values):
                    frame.leaves += 1
                    if values is not None:
                        results = self._values(frame, values)
                        frame.results.append(MANY if len(results) > 1 else results[0] if results else None)
                    frame.conditions += 1  # what follows runs only after a `goto`
                case _:
                    self._value(frame, statement)

    def _assign(self, frame: Frame, target: Expression) -> None:
        if isinstance(target, nodes.Index):
            table, key = self._value(frame, target.target), self._value(frame, target.key)
            self.need(frame, table, key)
            self.on_write(frame, target.token, table, key)
        elif isinstance(target, nodes.Name) and target.local:
            old, frame.scope[target.local] = frame.scope.get(target.local), None
            if isinstance(old, LeftOut) and frame.conditions > old.conditions:  # it is given a default
                guard(old)

    def _values(self, frame: Frame, expressions: list[Expression]) -> list[object]:
        """Return the values of a list, of which only the last may be `MANY`."""
        most = [self._value(frame, each) for each in expressions[:-1]]
        return most + [self._any(frame, each) for each in expressions[-1:]]

    def _value(self, frame: Frame, expression: Expression) -> object:
        value = self._any(frame, expression)
        return None if value is MANY else value

    def _any(self, frame: Frame, expression: Expression) -> object:
        match expression:
            case Literal(word, text):
                return MANY if word == "..." else text
            case nodes.Name(text, local):
                return self._variable(frame, text, local)
            case nodes.Index(_, target, key):
                table, name = self._value(frame, target), self._value(frame, key)
                self.need(frame, table)
                return self._field(frame, table, name)
            case nodes.Call():
                return self._call(frame, expression)
            case nodes.Operation(operator, operands):
                return self._operation(frame, operator, operands)
            case nodes.Table(entries):
                pairs = [(key and self._value(frame, key), self._value(frame, item)) for key, item in entries]
                guard(*(item for _, item in pairs))  # a table just lacks the entry
                if entries and not any(key for key, _ in entries):
                    return listed(item for _, item in pairs)
                return {key if isinstance(key, str) else None: item for key, item in pairs}
        closure = replace(frame.closure, body=expression, scope=frame.scope)
        conditions = frame.conditions + 1  # the function may never be called
        inner = Frame(closure, dict(frame.scope), conditions, frame.is_shared, frame.depth)
        _bind(inner, expression.parameters, [])
        self._block(inner, expression.statements)
        return closure

    def _variable(self, frame: Frame, text: str, local: Local | None) -> object:
        closure = frame.closure
        if local is None:
            changes = text in self.closures.chunk(closure.script).changing_globals
            return None if changes else self.closures.captured(closure.function, ("_ENV", text))
        if local in frame.scope or local.is_reassigned:
            return frame.scope.get(local)
        return self.closures.captured(closure.function, (text,))

    def _field(self, frame: Frame, table: object, key: object) -> object:
        """Return what a field holds. A computed key is followed only into a table of functions."""
        if isinstance(table, OneOf) and isinstance(table.values[0], Captured):
            return one_of(self._field(frame, each, key) for each in table.values)
        if not isinstance(key, str):
            items = self._items(table, only_list=False)
            return items.item if items and isinstance(items.item.values[0], Closure) else None
        if not isinstance(table, Captured):
            return self.on_read(table, key)
        value = self.closures.captured(table.function, (*table.keys, key))
        if not isinstance(value, str):
            return value
        return None if key in self.closures.chunk(frame.closure.script).assigned_fields else one_of([value])

    def _items(self, table: object, only_list: bool) -> Listed | None:
        if isinstance(table, Captured):
            return listed(self.closures.items(table, only_list))
        return table if isinstance(table, Listed) else None

    def _call(self, frame: Frame, call: nodes.Call) -> object:
        key: object = call.method
        if isinstance(call.callee, nodes.Index) and key is None:
            target, key = self._value(frame, call.callee.target), self._value(frame, call.callee.key)
            given = self._values(frame, call.arguments)
        else:
            target = self._value(frame, call.callee)
            given = self._values(frame, call.arguments)
            if key is None:
                return self.call(frame, call.token, target, given, "")
            given = [target, *given]
        self.need(frame, target)
        if not isinstance(key, str) or isinstance(choices(target)[0], Captured):
            return self.call(frame, call.token, self._field(frame, target, key), given, "")
        if isinstance(target, str | Prefix):
            return self._builtin(frame, f"string.{key}", given)
        return self.on_method(frame, call.token, target, key, given)

    def _builtin(self, frame: Frame, name: str, given: list[object]) -> object:
        """Note which arguments a built-in function needs, and return its result."""
        first = given[0] if given else None
        if name in ("type", "math.type"):
            guard(first)
            return None
        if name in ("tonumber", "math.tointeger"):  # `nil` gives `nil`
            return first if isinstance(first, LeftOut) else None
        if name.startswith("math.") and name not in ("math.atan", "math.log"):
            self.need(frame, *given)
        elif ("." in name and name != "table.pack") or name in ("assert", "ipairs", "pairs", "next"):
            self.need(frame, first)
        match name:
            case "Vector":
                return VECTOR
            case "ipairs" | "pairs":
                return self._items(first, only_list=name == "ipairs") or MANY
            case "assert" if len(given) == 1:
                return first
            case "string.format" if isinstance(first, str):
                return Prefix(first.partition("%")[0])
        is_single = name in ("tostring", "Quaternion", "Blob") or ("." in name and name not in _GIVES_MANY)
        return None if is_single else MANY

    def _operation(self, frame: Frame, operator: str, operands: list[Expression]) -> object:
        first = self._value(frame, operands[0])
        is_logical = operator in ("and", "or", "not")
        if is_logical:
            guard(first)
        frame.conditions += is_logical
        others = [self._value(frame, operand) for operand in operands[1:]]
        frame.conditions -= is_logical
        if operator == "(":
            return first
        if is_logical:
            guard(*others)
        elif operator not in ("==", "~="):
            self.need(frame, first, *others)
        elif any(isinstance(each, Literal) and each.word in ("nil", "true", "false") for each in operands):
            guard(first, *others)
        match operator:
            case "..":
                return joined(first, others[0])
            case "and":
                return one_of(others)
            case "or" if isinstance(first, OneOf):
                return one_of([first, *others])
            case "in" if isinstance(first, Listed):
                return first.item
        return None


def _bind(frame: Frame, names: list[Local], values: list[object]) -> None:
    """Give variables their first values. A table, which may be changed later, is not followed."""
    for local, value in zip(names, [*values, *[None] * len(names)], strict=False):
        is_steady = not local.is_reassigned and not isinstance(value, dict)
        frame.scope[local] = value if is_steady or isinstance(value, LeftOut) else None


def _required(test: Expression | None, block: list[Statement]) -> nodes.Name | None:
    """Return `x` for a branch such as `if not x then error(...)`, which insists on a value."""
    match block, test:
        case [nodes.Call(callee=nodes.Name("error", None))], (
            nodes.Operation("not", [nodes.Name() as name])
            | nodes.Operation("==", [nodes.Name() as name, Literal("nil")])
        ):
            return name
    return None
