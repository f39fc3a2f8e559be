"""Carries out a script's calls on a `DataHolder`, an Entity or a part. Arguments are copies of Lua values."""

from collections.abc import Iterator, Mapping
from typing import Any, Protocol

from sprue.core.errors import ContentError, SprueError
from sprue.core.layers import layer_index
from sprue.entities import playing
from sprue.entities.assembly import Assembly
from sprue.entities.attributes import ClashError
from sprue.entities.data import DataHolder, DataVariable, TypeMismatchError
from sprue.entities.faults import fault
from sprue.entities.lua.marshal import Constructed, options_of, plain
from sprue.entities.part import Part
from sprue.entities.registry import Registry
from sprue.entities.values import TYPE_NAMES, Quaternion, Vector, as_typed

_ATTACH_FORM = '{ name = "extra", flags = { mass = "Sum" } }'


class PartKeeper(Protocol):
    """Finds, adds and removes the parts that scripts name: the Entity, or a restore that is under way."""

    def part(self, name: str) -> Part:
        """Return a part, or raise a `SprueError`."""

    def attach(
        self, model: str, at: str | None, *, name: str | None, flags: Mapping[str, str] | None
    ) -> Part:
        """Add a part, as `Entity.attach` does."""

    def detach(self, name: str) -> None:
        """Remove a part, as `Entity.detach` does."""


def of_holder(registry: Registry, holder: DataHolder, call: str, path: Any, value: Any) -> Any:
    """Answer one of `HOLDER_CALLS`."""
    match call:
        case "get":
            return plain(value) if value is not None and path not in holder else holder.get(path)
        case "set":
            return _set(registry, holder, path, value)
        case "has":
            return path in holder
        case "variable":
            return _described(holder.variable(path))
        case "items":
            return dict(holder.items())
        case "variables":
            return {name: _described(variable) for name, variable in holder.variables.items()}
        case "children":
            return holder.children
        case "parent":
            return holder.parent
    return holder.path


def of_entity(assembly: Assembly, keeper: PartKeeper, call: str, first: Any, second: Any, third: Any) -> Any:
    """Answer one of the `ENTITY_CALLS` other than `watch` and the `HOLDER_CALLS`."""
    match call:
        case "part":
            return keeper.part(first)
        case "has_part":
            return isinstance(first, str) and first in assembly.parts
        case "parts":
            return dict(assembly.parts)
        case "attach":
            return _attach(assembly.registry, keeper, first, second, third)
        case "detach":
            if not isinstance(first, str):
                raise SprueError("detach takes the name of a part", "for example entity:detach(part.name)")
            keeper.detach(first)
        case "flags":
            return dict(assembly.entity.flags)
        case "seed":
            return (assembly.seed + 2**63) % 2**64 - 2**63  # Lua's integers are signed
        case "position":
            return assembly.position
        case "orientation":
            return assembly.orientation
        case "set_position":
            assembly.place(_typed(first, Vector), assembly.orientation)
        case "set_orientation":
            assembly.place(assembly.position, _typed(first, Quaternion))
    return None


def of_part(assembly: Assembly, part: Part, call: str, arguments: list[Any]) -> Any:
    """Answer one of the `PART_CALLS` other than `on` and the `HOLDER_CALLS`. Missing `arguments` are nil."""
    first, second, third = arguments[:3]
    if call in (*playing.CALLS, "set_layer", "set_layers", "set_tint"):
        assembly.keep_pose(part.instance)
    if call in playing.CALLS:
        return playing.CALLS[call](part, *arguments)
    match call:
        case "entity":
            return part.entity
        case "model":
            return part.model.data
        case "mesh":
            return part.mesh
        case "at":
            return part.at
        case "variant":
            return part.variants.index(part.variant) + 1
        case "set_variant":
            part.set_variant(first if isinstance(first, str) else as_typed(first, int))
        case "set_layer":
            layer = layer_index(assembly.registry.resources.settings, first)
            part.instance.set_layers({**part.instance.layers, layer: second})
        case "set_layers":
            part.instance.set_layers(first)
        case "set_tint":
            part.instance.set_tint(plain(first) if second is None else (first, second, third))
        case "finished":
            return part.instance.track_finished(0 if first is None else as_typed(first, int))
        case "joint":
            return Vector(*part.instance.joint(first)[:3, 3].tolist())
        case "root_delta":
            return Vector(*part.instance.root_delta.tolist())
    return None


def _set(registry: Registry, holder: DataHolder, path: Any, value: Any) -> bool:
    if value is None:
        raise SprueError(
            f"cannot set {path!r} of {holder.name} to nil", "attributes are read with :get(name)"
        )
    try:
        holder.set(path, plain(value))
    except TypeMismatchError as error:
        registry.warn([fault("type-mismatch", registry.sandbox.where(), error.message)])
        return False
    return True


def _described(variable: DataVariable) -> dict[str, Any]:
    source = variable.source and str(variable.source)
    return variable._asdict() | {"type": TYPE_NAMES[variable.type], "source": source}


def _typed(given: Any, kind: type[Vector] | type[Quaternion]) -> Any:
    try:
        return as_typed(plain(given), kind)
    except SprueError as error:
        form = f"{TYPE_NAMES[kind]}({', '.join(kind._fields)})"
        raise SprueError(error.message, error.hint or f"write {form}") from error


def _attach(registry: Registry, keeper: PartKeeper, model: Any, at: Any, options: Any) -> Part:
    """Answer `attach(model, at, options)`, or `attach(model, options)` with `at` among the options."""
    if isinstance(at, dict) and "__handle" in at:
        raise SprueError("a place is text, and not a part", 'for example part.name .. ".Bay1"')
    if isinstance(at, dict) and options is None:
        at, options = None, at
    given = options_of("attach", options, ("at", "name", "flags"), _ATTACH_FORM)
    if at is not None and "at" in given:
        raise SprueError("attach is given `at` twice", "leave it out of the options")
    if not isinstance(model, str):
        raise SprueError("attach takes the name of a Model", 'for example entity:attach("pod", "hull.Bay1")')
    if not isinstance(flags := given.get("flags", {}), dict):
        raise SprueError("the flags of attach are a table", f"for example {_ATTACH_FORM}")
    if not registry.is_loaded(model):
        registry.model(model)
        registry.sandbox.skip_time()
    try:
        return keeper.attach(model, given.get("at", at), name=given.get("name"), flags=dict(_flags(flags)))
    except ClashError as error:
        hints = {
            "flag-needed": f'flag it "Sum", "Average" or "Override" in the options, as in {_ATTACH_FORM}',
            "type-mismatch": "keep the type, or use another name",
        }
        where = registry.sandbox.where()
        raise ContentError(
            registry.sandbox.diagnostic(d.code, where, f"cannot attach {model!r}: {d.message}", hints[d.code])
            for d in error.diagnostics
        ) from error


def _flags(table: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the flags of nested tables by path. As in `data`, `Sum()` may stand for "Sum"."""
    for name in sorted(table, key=str):
        path, flag = f"{prefix}{name}", table[name]
        if isinstance(flag, dict):
            yield from _flags(flag, f"{path}.")
        else:
            yield path, flag.kind if isinstance(flag, Constructed) and not flag.fields else flag
