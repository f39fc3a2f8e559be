"""Notes what a glTF file has that no asset can hold."""

from typing import Any

from sprue.formats.gltf.extensions import extension_names
from sprue.formats.gltf.file import GltfFile

_READ_EXTRAS = frozenset({"mesh_group", "targetNames", "fromFBX"})
"""What is read, and the record that a common converter keeps of its own work."""
_VISIBLE = frozenset({"EXT_mesh_gpu_instancing", "KHR_materials_variants", "MSFT_lod"})
"""Extensions that change what shows. So do any further ones of VRM 1, whose names start with `VRMC_`."""


def note_unread(gltf: GltfFile) -> None:
    """Note the extensions, cameras, unused meshes and custom properties that are left out."""
    root, note = gltf.root, gltf.reading.note
    materials = root.materials if gltf.unknown_extensions else ()
    of_materials = extension_names({"all": [{"extensions": each.get("extensions")} for each in materials]})
    for name in gltf.unknown_extensions:
        if name in root.extensions or name not in of_materials:
            shows = name in _VISIBLE or name.startswith("VRMC_")
            note(
                "mesh-content-dropped" if shows else "mesh-extras-dropped",
                "these extensions are not read: {}",
                name,
            )
    if any(node.camera is not None for node in root.nodes):
        note("mesh-extras-dropped", "cameras are not read")
    for index in sorted(set(range(len(root.meshes))) - {node.mesh for node in root.nodes}):
        name = root.meshes[index].name or f"mesh {index}"
        note("mesh-extras-dropped", "meshes that no node shows are not read: {}", name)
    owners: tuple[Any, ...] = gltf.about, *root.nodes, *root.meshes, *root.animations, *root.scenes
    extras = [owner.extras for owner in owners]
    extras += (primitive.extras for mesh in root.meshes for primitive in mesh.primitives)
    extras += (material.get("extras") for material in root.materials)
    for own in filter(None, extras):
        for key in own if isinstance(own, dict) else ["extras"]:
            if key not in _READ_EXTRAS:
                note("mesh-extras-dropped", "these custom properties are not read: {}", key)
