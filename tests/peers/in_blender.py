"""Runs inside Blender: imports each file into an empty scene, and prints what came of it."""

import json
import sys

import bpy
import numpy as np

vars(np).setdefault("bool", bool)  # Blender 3.4's glTF importer predates NumPy 1.24


def play(clip, seconds):
    """Both importers make an action for each object and clip, and put the two names in the action's."""
    played = [
        (item, action)
        for item in bpy.data.objects
        for action in bpy.data.actions
        if action.name in (f"{item.name}|{clip}", f"{clip}_{item.name}")
    ]
    assert played, f"no action for {clip} among {bpy.data.actions.keys()}"
    for item, action in played:
        item.animation_data_create().action = action
    frame = seconds * bpy.context.scene.render.fps
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


def box():
    """Around the deformed meshes, with Y up again."""
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [item.evaluated_get(graph) for item in bpy.data.objects if item.type == "MESH"]
    points = np.array([item.matrix_world @ vertex.co for item in meshes for vertex in item.data.vertices])
    points = points[:, [0, 2, 1]] * (1, 1, -1)
    return [points.min(0).tolist(), points.max(0).tolist()]


def examine(path, pose):
    bpy.ops.wm.read_homefile(use_empty=True)
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=path)
    if pose:
        play(*pose)
    return {
        "armatures": [[bone.name for bone in armature.bones] for armature in bpy.data.armatures],
        "actions": [action.name for action in bpy.data.actions],
        "faces": sum(len(item.data.polygons) for item in bpy.data.objects if item.type == "MESH"),
        "images": [list(image.size) for image in bpy.data.images],
        "box": box(),
    }


request = json.load(sys.stdin)
for path in request["paths"]:
    print("\nRESULT", json.dumps(examine(path, request["poses"].get(path))), flush=True)
