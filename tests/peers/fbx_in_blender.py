"""Runs inside Blender: imports each FBX file, and prints its materials, UVs and shape keys."""

import json
import sys

import bpy
import numpy as np

SOCKETS = "Base Color", "Alpha", "Metallic", "Roughness", "Specular", "Emission", "Emission Strength"


def plain(value):
    return value if isinstance(value, float) else list(value)


def source(socket):
    """A socket's own value, or the image that feeds it, with its top row as stored."""
    if not socket.is_linked:
        return plain(socket.default_value)
    link = socket.links[0]
    node, vector = link.from_node, link.from_node.inputs["Vector"]
    mapping = vector.links[0].from_node.inputs if vector.is_linked else {}
    pixels = np.reshape(node.image.pixels[:], (node.image.size[1], -1, 4))
    return {
        "output": link.from_socket.name,
        "row": np.rint(pixels[-1] * 255).tolist(),
        "extension": node.extension,
        "mapping": {name: plain(mapping[name].default_value) for name in ("Location", "Scale") if mapping},
    }


def surface(material):
    nodes = material.node_tree.nodes
    found = {name: source(nodes["Principled BSDF"].inputs[name]) for name in SOCKETS}
    bumps = nodes["Normal Map"].inputs
    return found | {"Normal": source(bumps["Color"]), "Normal Strength": source(bumps["Strength"])}


def corners(item):
    mesh = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.array([item.matrix_world @ mesh.vertices[loop.vertex_index].co for loop in mesh.loops])
    return (points[:, [0, 2, 1]] * (1, 1, -1)).tolist()


def posed(meshes, clip, seconds):
    for owner in (*bpy.data.objects, *bpy.data.shape_keys):
        if action := bpy.data.actions.get(f"{owner.name}|{clip}"):
            owner.animation_data_create().action = action
    frame = seconds * bpy.context.scene.render.fps
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    return [point for item in meshes for point in corners(item)]


def examine(path, poses):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    meshes = [item for item in bpy.data.objects if item.type == "MESH"]
    layers = (layer for item in meshes for layer in item.data.uv_layers)
    return {
        "materials": {material.name: surface(material) for material in bpy.data.materials},
        "uvs": {layer.name: [list(corner.uv) for corner in layer.data] for layer in layers},
        "shapes": {block.name: block.value for key in bpy.data.shape_keys for block in key.key_blocks[1:]},
        "poses": [posed(meshes, *pose) for pose in poses],
    }


for path, poses in json.load(sys.stdin).items():
    print("\nRESULT", json.dumps(examine(path, poses)), flush=True)
