"""What VRM adds to glTF: the way that version 0.x faces, its exporters' habits, and an avatar's settings."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from msgspec import field

from sprue.core.damage import MalformedError
from sprue.formats.gltf.schema import Property, value_at
from sprue.formats.reading import Reading

OLD = "VRM"
"""The one extension of VRM 0.x."""
EXTENSIONS = frozenset(
    {OLD, "VRMC_vrm", "VRMC_springBone", "VRMC_springBone_extended_collider", "VRMC_node_constraint"}
)
"""The extensions that `note_avatar` reports on."""
OLD_AXES = ("-X", "+Y", "-Z")
"""Which ways are right, up and front in VRM 0.x. Version 1.0 has glTF's axes."""

_INDEX_KEY = re.compile(
    r"[A-Z]+(_\d+)?|bufferView|camera|indices|inverseBindMatrices|material|mesh|sampler|skin|source"
)
_IN_A_TOOL = "they stay in the .vrm file, for an engine's own VRM importer"


class Root(Property, frozen=True):
    extensions: dict[str, Any] = field(default_factory=dict)


def mended(text: str) -> str:
    """Return the JSON of a VRM 0.x file as valid glTF, which its early exporters did not write."""
    try:
        return json.dumps(json.loads(text, object_hook=_mended_object))
    except (ValueError, RecursionError) as error:
        raise MalformedError(f"this is not valid glTF: {error}") from error


def _mended_object(item: dict[str, Any]) -> dict[str, Any]:
    """Leave out each index of -1, and move the names from among morph targets' accessors to `extras`."""
    targets = [target for target in _items(item.get("targets")) if isinstance(target, dict)]
    if any(names := [value_at(target.pop("extra", None), "name") for target in targets]):
        item["extras"] = {"targetNames": names}
    return {
        key: value
        for key, value in item.items()
        if not (value == -1 and _INDEX_KEY.fullmatch(key))
        and not (key.endswith("Texture") and value_at(value, "index") == -1)
    }


def note_avatar(extensions: dict[str, Any], used: Collection[str], reading: Reading) -> None:
    """Note each part of an avatar that is not read. `extensions` are the root's, and `used` names all."""
    old, new = extensions.get(OLD), extensions.get("VRMC_vrm")
    for name in _expressions(old, new):
        hint = "the morph targets that an expression sets are read: use `Morph` or `set_morph`"
        reading.note("mesh-content-dropped", "these VRM expressions are not read: {}", name, hint)
    parts = {
        "humanoid bone map": value_at(old or new, "humanoid"),
        "spring bones": value_at(old, "secondaryAnimation", "boneGroups") or "VRMC_springBone" in used,
        "node constraints": "VRMC_node_constraint" in used,
        "look-at and first-person settings": value_at(old or new, "firstPerson") or value_at(new, "lookAt"),
        "author and licence terms": value_at(old or new, "meta"),
    }
    if lost := [name for name, is_there in parts.items() if is_there]:
        message = f"these parts of the VRM avatar are not read: {', '.join(lost)}"
        reading.note("mesh-content-dropped", message, hint=_IN_A_TOOL)
    shaders = (value_at(material, "shader") for material in _items(value_at(old, "materialProperties")))
    if any(shader != "VRM_USE_GLTFSHADER" for shader in shaders):
        message = "VRM 0.x's shader settings, such as MToon's, are not read, and each glTF material is used"
        reading.note("mesh-content-dropped", message, hint=_IN_A_TOOL)
    if "VRMC_materials_mtoon" in used:
        message = "VRM's MToon shading is not drawn, and each glTF material is drawn in its place"
        reading.note("mesh-content-dropped", message, hint="a GLB export keeps MToon's settings")


def _expressions(old: Any, new: Any) -> Iterator[str]:
    """Yield the name of each expression that does something. Exporters write every preset, used or not."""
    for group in _items(value_at(old, "blendShapeMaster", "blendShapeGroups")):
        if value_at(group, "binds") or value_at(group, "materialValues"):
            yield str(group.get("name") or group.get("presetName"))
    for kind in ("preset", "custom"):
        named = value_at(new, "expressions", kind)
        for name, expression in named.items() if isinstance(named, dict) else ():
            if any(
                value_at(expression, f"{bind}Binds")
                for bind in ("morphTarget", "materialColor", "textureTransform")
            ):
                yield name


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
