"""Runs inside Blender: builds scenes of one rig, exports the parts as FBX and GLB, and prints their boxes."""

import json
import math
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

vars(np).setdefault("bool", bool)  # Blender 3.4's glTF exporter predates NumPy 1.24

# Each bone's parent, head and tail, in metres with Z up.
BONES = {
    "Hips": (None, (0, 0, 0.9), (0, 0, 1.1)),
    "Leg": ("Hips", (0.1, 0, 0.9), (0.1, -0.05, 0)),
    "Spine": ("Hips", (0, 0, 1.1), (0, 0.02, 1.5)),
    "Arm": ("Spine", (0.2, 0, 1.45), (0.5, 0, 1.3)),
    "Hand": ("Arm", (0.5, 0, 1.3), (0.6, -0.05, 1.25)),
}
LAST_FRAME, SHOWN_FRAME = 24, 12


def added(name, data=None, parent=None):
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    item.parent = parent
    return item


def boxes(name, parts, rig=None, unit=1):
    """A mesh of boxes, each weighted to the bone that it is listed under."""
    corners, faces = [], []
    for low, high in parts.values():
        sides = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
        faces += [[len(corners) + corner for corner in side] for side in sides]
        corners += [Vector((x, y, z)) / unit for x in (low[0], high[0]) for y in (low[1], high[1])
                    for z in (low[2], high[2])]  # fmt: skip
    item = added(name, bpy.data.meshes.new(name), rig)
    item.data.from_pydata(corners, [], faces)
    for index, bone in enumerate(parts if rig else ()):
        item.vertex_groups.new(name=bone).add(range(8 * index, 8 * index + 8), 1, "REPLACE")
    if rig:
        item.modifiers.new("Skin", "ARMATURE").object = rig
    return item


def armature(unit, size, turn, parent):
    rig = added("Armature", bpy.data.armatures.new("Armature"), parent)
    rig.scale, rig.rotation_euler.z = [unit * size] * 3, math.radians(turn)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (above, head, tail) in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = Vector(head) / unit, Vector(tail) / unit
        bone.parent = rig.data.edit_bones.get(above or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def animate(rig, unit, travels):
    for frame, part in ((0, 0), (LAST_FRAME, 1)):
        hips, spine, arm = (rig.pose.bones[name] for name in ("Hips", "Spine", "Arm"))
        hips.location, arm.scale = Vector((0.2, -0.3, 0.1)) * part / unit, [1 + part / 2] * 3
        spine.rotation_quaternion = Matrix.Rotation(part * 1.2, 3, "X").to_quaternion()
        rig.location.y = -2 * part * travels
        keyed = [(hips, "location"), (spine, "rotation_quaternion"), (arm, "scale")]
        for item, path in keyed + [(rig, "location")] * travels:
            item.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, LAST_FRAME
    bpy.context.scene.frame_set(0)


def export(stem, items, fbx_options):
    for item in bpy.data.objects:
        item.select_set(item in items)
    bpy.ops.export_scene.fbx(filepath=f"{stem}.fbx", use_selection=True, **fbx_options)
    bpy.ops.export_scene.gltf(filepath=f"{stem}.glb", use_selection=True)


def box(item, matrix=None):
    """Around a deformed mesh, with Y up."""
    item = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.array([(matrix or item.matrix_world) @ vertex.co for vertex in item.data.vertices])
    points = points[:, [0, 2, 1]] * (1, 1, -1)
    return [points.min(0).tolist(), points.max(0).tolist()]


def build(folder, unit=1, size=1, turn=0, nested=False, travels=False, fbx=()):
    """`unit` is the length of the armature's own unit, and `size` how much larger than life it stands."""
    bpy.ops.wm.read_homefile(use_empty=True)
    above = [added("Character")] if nested else []
    rig = armature(unit, size, turn, *above or [None])
    parts = {"Leg": ((0, -0.1, 0), (0.2, 0.1, 0.9)), "Hips": ((-0.2, -0.1, 0.9), (0.2, 0.1, 1.1))}
    body = boxes("Body", parts | {"Spine": ((-0.2, -0.1, 1.1), (0.2, 0.1, 1.8))}, rig, unit)
    sleeves = {"Spine": ((-0.25, -0.15, 1.1), (0.25, 0.15, 1.6)), "Arm": ((0.2, -0.1, 1.3), (0.5, 0.1, 1.5))}
    shirt = boxes("Shirt", sleeves, rig, unit)
    sword = boxes("Sword", {"": ((-0.02, -0.04, 0), (0.02, 0.04, 1))})
    socket = added("Socket", parent=rig)
    socket.parent_type, socket.parent_bone, socket.scale = "BONE", "Leg", [1 / (unit * size)] * 3
    socket.rotation_euler = 0.3, 0.2, 0.1
    door = boxes("Door", {"": ((0, 0, 0), (1, 0.1, 2))})
    files = {
        "body": [*above, rig, body, socket],
        "shirt": [*above, rig, shirt],
        "sword": [sword],
        "door": [door],
    }
    for stem, items in files.items():
        export(Path(folder, stem), items, dict(fbx))
    animate(rig, unit, travels)
    export(Path(folder, "clip"), [*above, rig], dict(fbx))
    for frame in (0, LAST_FRAME):
        door.rotation_euler.z, door.location.z = frame / 20, frame / 100
        door.keyframe_insert("rotation_euler", frame=frame), door.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(0)
    export(Path(folder, "swing"), [door], dict(fbx))
    bpy.context.scene.frame_set(SHOWN_FRAME)
    # A linked file's +Y lies along the bone, and it takes the bone's posed scale but not the armature's.
    hand = rig.matrix_world @ rig.pose.bones["Hand"].matrix @ Matrix.Scale(1 / (unit * size), 4)
    held = box(sword, hand @ Matrix.Rotation(-math.pi / 2, 4, "X"))
    return {
        "body": box(body),
        "shirt": box(shirt),
        "sword": held,
        "sheathed": box(sword, socket.matrix_world),
        "door": box(door),
    }


for scene in json.load(sys.stdin):
    print("\nRESULT", json.dumps(build(**scene)), flush=True)
