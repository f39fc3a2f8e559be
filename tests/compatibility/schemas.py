"""The shape of every stored struct, as plain data in which only what reaches a file counts."""

import msgspec
from msgspec import inspect

from sprue.entities.saves import Save
from sprue.pack import assets, container, models
from sprue.pack.manifest import Manifest
from sprue.rendering.sheets.document import Document

STORED = {
    "pack header": container._Header,
    "mesh pack": assets._Asset,
    "model pack": models._Model,
    "bake manifest": Manifest,
    "entity save": Save,
    "sprite sheet": Document,
}


def shapes():
    return {name: shape(inspect.type_info(stored)) for name, stored in STORED.items()}


def shape(kind, above=()):
    """Class names are left out, since no file holds them."""
    match kind:
        case inspect.Metadata():
            return shape(kind.type, above)
        case inspect.StructType() if kind.cls in above:
            return "itself"
        case inspect.StructType() | inspect.NamedTupleType():
            fields = {field.encode_name: _field(field, (*above, kind.cls)) for field in kind.fields}
            return {"array" if getattr(kind, "array_like", True) else "object": fields}
        case inspect.UnionType():
            return {"any of": [shape(member, above) for member in kind.types]}
        case inspect.TupleType():
            return {"tuple": [shape(item, above) for item in kind.item_types]}
        case inspect.CollectionType():
            return {"list": [shape(kind.item_type, above)]}
        case inspect.DictType():
            return {"mapping": [shape(kind.key_type, above), shape(kind.value_type, above)]}
        case inspect.LiteralType():
            return {"any of": sorted(map(repr, kind.values))}
        case inspect.EnumType():
            return {"any of": sorted(repr(member.value) for member in kind.cls)}
    return type(kind).__name__.removesuffix("Type").lower()


def _field(field, above):
    described = {"type": shape(field.type, above)}
    if not field.required and field.default is field.default_factory is msgspec.NODEFAULT:
        described["default"] = "left out"  # it is `UNSET`
    elif not field.required and field.name != "version":
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        described["default"] = msgspec.json.encode(default).decode()
    elif field.name == "version":
        described["default"] = "the writer's own"
    return described


def breaks(old, new, where):
    """Yield each way in which data of the old shape would be refused or misread under the new one."""
    if old == new:
        return
    (kind, was), (new_kind, now) = (
        next(iter(s.items())) if isinstance(s, dict) else (s, None) for s in (old, new)
    )
    if new_kind == "any of":
        for member in was if kind == "any of" else [old]:
            failures = [[*breaks(member, other, where)] for other in now]
            yield from min(failures, key=len)
    elif kind != new_kind or (isinstance(was, list) and len(was) != len(now)):
        yield f"{where} has another type"
    elif isinstance(was, list):
        for before, after in zip(was, now, strict=True):
            yield from breaks(before, after, where)
    else:
        if kind == "array" and [*was] != [*now][: len(was)]:
            yield f"{where} has its fields in another order"
        yield from (
            f"{where}.{name} is required" for name in now if name not in was and "default" not in now[name]
        )
        for name, field in was.items():
            if name not in now:
                yield f"{where}.{name} is gone"
                continue
            yield from breaks(field["type"], now[name]["type"], f"{where}.{name}")
            if "default" in field and not _keeps(field["default"], now[name].get("default")):
                yield f"{where}.{name} has another default"


def _keeps(old, new):
    """Whether a default is as it was. One that is a struct is compared field by field instead."""
    return old == new or (new is not None and old.startswith('{"') and new.startswith('{"'))
