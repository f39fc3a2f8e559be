"""Copies materials and textures out of ufbx, in the child process."""

from typing import Any

import ufbx

from sprue.formats.fbx.child_objects import hold, stated

_PHONG_VALUES = (
    "Opacity",
    "TransparencyFactor",
    "TransparentColor",
    "ReflectionFactor",
    "Shininess",
    "ShininessExponent",
    "BumpFactor",
    "SpecularColor",
    "SpecularFactor",
)
_PBR_VALUES = (
    "metalness",
    "roughness",
    "opacity",
    "transmission_factor",
    "coat_factor",
    "sheen_factor",
    "subsurface_factor",
)
_PBR_MAPS = "emission_color", "normal_map", "ambient_occlusion", "metalness", "roughness", "opacity"


def material_record(material: Any) -> dict[str, Any]:
    """Return a `records.Material`."""
    pbr, props = material.pbr, material.props.target
    is_pbr = material.shader_type > ufbx.ShaderType.FBX_PHONG
    inputs = {name: getattr(pbr, name) for name in ("base_color", "emission_color", "emission_factor")}
    inputs |= {name: getattr(pbr, name) for name in _PBR_VALUES if is_pbr}
    values = {name: each.value_vec4[:3] for name, each in inputs.items() if each.has_value}
    values |= {name: prop.value_vec4[:3] for name in _PHONG_VALUES if (prop := hold(props.find_prop(name)))}
    if material.shader_type == ufbx.ShaderType.OPENPBR_MATERIAL and "emission_factor" in values:
        values["emission_factor"] = values["emission_factor"][0] / 1000, 0, 0  # from nits
    uses = [(use.material_prop, use.texture) for use in material.textures]
    color = uses and (material.fbx.diffuse_color.texture or inputs["base_color"].texture)
    slots = {name: getattr(pbr, name) for name in _PBR_MAPS if is_pbr and uses}
    files = [each for prop, each in uses if prop == "DiffuseColor" and each.type == ufbx.TextureType.FILE]
    return {
        "name": material.name,
        "values": values,
        "texture": color.typed_id if color else None,
        "engine_texture": files[-1].filename if files else "",
        "textures": [(prop, texture.typed_id) for prop, texture in uses],
        "pbr_textures": {
            name: (slot.texture.typed_id, slot.texture_enabled)
            for name, slot in slots.items()
            if slot.texture
        },
        "is_pbr": is_pbr,
        "double_sided": is_pbr and material.features.double_sided.enabled,
        "unlit": is_pbr and material.features.unlit.enabled,
    }


def texture_records(scene: Any, materials: list[dict[str, Any]]) -> tuple[dict[int, Any], dict[str, bytes]]:
    """Return the `records.Texture` of each texture that `materials` use, and their embedded images."""
    used = {number for material in materials for _, number in material["textures"]}
    records, images = {}, {}
    for texture in (texture for texture in scene.textures if texture.typed_id in used):
        files = [*texture.file_textures]
        shown = files[0] if files else texture
        path = (shown.relative_filename or shown.absolute_filename or shown.filename) if files else ""
        if path not in images and (content := bytes(shown.content)):
            images[path] = content
        offset, _, scale = shown.uv_transform
        rotation = hold(shown.props.target.find_prop("Rotation"))
        records[texture.typed_id] = {
            "file": path,
            "files": len(files),
            "uv_set": shown.uv_set,
            "offset": offset[:2],
            "rotation": rotation.value_vec4[:3] if rotation else (0, 0, 0),
            "scale": scale[:2],
            "clamps": [wrap == ufbx.WrapMode.CLAMP for wrap in (shown.wrap_u, shown.wrap_v)],
            "swaps_uv": bool(stated(shown, "UVSwap", 0)),
        }
    return records, images
