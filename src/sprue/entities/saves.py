"""The stored form of an Entity: JSON, with a format version."""

import builtins
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from sprue.core import limits
from sprue.core import text as texts
from sprue.core.damage import refuse_newer
from sprue.core.errors import SprueError
from sprue.entities import poses
from sprue.entities.assembly import Assembly
from sprue.entities.data import DataVariable
from sprue.entities.lua.literals import brief
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.values import TYPE_NAMES, Flag, Flagged, Value, as_value

FORMAT = "sprue-entity"
VERSION = 2

Triple = tuple[float, float, float]
Quadruple = tuple[float, float, float, float]


class SavedValue(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A value in the one field that names its type, so 1.0 stays a float if a tool rewrites it as 1."""

    integer: int | None = None
    float: builtins.float | None = None
    vector: Triple | None = None
    quaternion: Quadruple | None = None
    string: str | None = None
    blob: bytes | None = None

    @classmethod
    def of(cls, variable: DataVariable) -> "SavedValue":
        field: dict[str, Any] = {TYPE_NAMES[variable.type].lower(): variable.value}
        return cls(**field)

    @property
    def value(self) -> Value:
        given = [value for value in msgspec.structs.astuple(self) if value is not None]
        if len(given) != 1:
            raise SprueError("a value has no type, or several")
        return as_value(given[0])


class SavedPart(msgspec.Struct, forbid_unknown_fields=True):
    """A part of a saved Entity, with its own values and its pose."""

    name: str
    model: str
    mesh: str | None
    at: str | None
    attached: bool
    data: dict[str, SavedValue]
    pose: poses.Pose


class Save(msgspec.Struct, forbid_unknown_fields=True):
    """A saved Entity. The field names are the stored format."""

    format: str
    version: int
    object: str
    seed: int
    random_calls: Annotated[int, Meta(ge=0, lt=2**62)] = msgspec.field(name="draws")
    """How often `math.random` has been called."""
    position: Triple
    orientation: Quadruple
    flags: dict[str, Flag]
    own: dict[str, SavedValue]
    data: dict[str, SavedValue]
    """Every attribute. Restoring computes them again, and takes only their order and types from here."""
    parts: list[SavedPart]
    declared: dict[str, str]
    """What the Lua files declared, so that restoring can list what has changed."""


class _Header(msgspec.Struct):
    format: str
    version: int


def encode(object_type: ObjectType, assembly: Assembly, random_calls: int) -> str:
    """Return an Entity as JSON text. Equal Entities give equal text."""

    def saved(variables: Mapping[str, DataVariable]) -> dict[str, SavedValue]:
        return {path: SavedValue.of(variable) for path, variable in variables.items()}

    entity, parts = assembly.entity, assembly.parts.values()
    save = Save(
        format=FORMAT,
        version=VERSION,
        object=entity.name,
        seed=assembly.seed,
        random_calls=random_calls,
        position=assembly.position,
        orientation=assembly.orientation,
        flags=entity.flags,
        own=saved(entity.own),
        data=saved(entity.values),
        parts=[
            SavedPart(p.name, p.model.name, p.mesh, p.at, p.attached, saved(p.own), poses.capture(p.instance))
            for p in parts
        ],
        declared=declared(object_type, [part.model for part in parts]),
    )
    return msgspec.json.encode(save).decode()


def declared(made: ObjectType, models: list[ModelType]) -> dict[str, str]:
    """Describe each part, attribute and mesh that an Object and some Models declare, in one line each."""
    lines = {f"part {p.name}": p.model.name + (f" at {p.at}" if p.at else "") for p in made.parts.values()}
    for path, flag in made.flags.items():
        value = made.own[path].value if path in made.own else None
        lines[f"attribute {path}"] = brief(
            value if flag is Flag.OVERRIDE and value is not None else Flagged(flag, value)
        )
    for model in dict.fromkeys(models):
        lines[f"mesh of Model {model.name}"] = ", ".join(mesh.path for mesh in model.meshes) or "none"
        for path, variable in model.variables.items():
            lines[f"attribute {path} of Model {model.name}"] = brief(variable.value)
    return lines


def decode(save: Any) -> Save:
    """Read a save from text, bytes or parsed JSON. Raises `SprueError` if it is damaged or too new."""
    try:
        if isinstance(save, Mapping):
            save = msgspec.json.encode(save)
        if not isinstance(save, str | bytes | bytearray | memoryview):
            raise SprueError(f"a save is the text that Entity.save gave, not {type(save).__name__}")
        limits.FILE_BYTES.check(len(save), "the save")
        text = save if isinstance(save, str) else texts.decode(bytes(save), "the save").text
        text = text.removeprefix("\ufeff")
        header = msgspec.json.decode(text, type=_Header, strict=False)
        name, version = header.format, header.version
        if name != FORMAT or version < 1:
            raise SprueError(f"this is not the save of an Entity: it is {name!r}, version {version}")
        refuse_newer(version, VERSION, "the save")
        return msgspec.json.decode(text, type=Save, strict=False)  # some tools write every number as 1.0
    except (msgspec.MsgspecError, RecursionError, TypeError, ValueError) as error:
        raise SprueError(f"the save is damaged: {error}") from error
