"""Runs inside Blender: imports a BVH file on its own axes, and prints where each joint is in one frame."""

import builtins
import json
import sys

import bpy

# Blender 3.4's importer opens files in mode "rU", which Python 3.11 no longer knows.
plain_open = builtins.open
builtins.open = lambda file, mode="r", *rest, **named: plain_open(file, mode.replace("U", ""), *rest, **named)

request = json.load(sys.stdin)
bpy.ops.import_anim.bvh(filepath=request["path"], axis_forward="Y", axis_up="Z", frame_start=1)
bpy.context.scene.frame_set(1 + request["frame"])
print("\nRESULT", json.dumps({bone.name: [*bone.head] for bone in bpy.context.object.pose.bones}))
