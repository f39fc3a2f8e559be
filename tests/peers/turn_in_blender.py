"""Runs inside Blender: turns a bone of each file a quarter about the vertical, and prints what moved."""

import json
import math
import sys

import bpy
import numpy as np
from mathutils import Matrix

vars(np).setdefault("bool", bool)  # Blender 3.4's glTF importer predates NumPy 1.24


def y_up(points):
    return (np.array(points)[..., [0, 2, 1]] * (1, 1, -1)).tolist()


def vertices():
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [item.evaluated_get(graph) for item in bpy.data.objects if item.type == "MESH"]
    return y_up([item.matrix_world @ vertex.co for item in meshes for vertex in item.data.vertices])


def turned(path, name):
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.import_scene.fbx if path.endswith(".fbx") else bpy.ops.import_scene.gltf)(filepath=path)
    (armature,) = (item for item in bpy.data.objects if item.type == "ARMATURE")
    bpy.context.scene.frame_set(0)
    armature.animation_data_clear()
    before, world = vertices(), armature.matrix_world
    pivots = {bone.name: y_up(world @ bone.head) for bone in armature.pose.bones}
    bone = armature.pose.bones[name]
    pivot = Matrix.Translation(world @ bone.head)
    turn = pivot @ Matrix.Rotation(math.pi / 2, 4, "Z") @ pivot.inverted()
    bone.matrix = world.inverted() @ turn @ world @ bone.matrix
    return {"pivots": pivots, "before": before, "after": vertices()}


for path, name in json.load(sys.stdin):
    print("\nRESULT", json.dumps(turned(path, name)), flush=True)
