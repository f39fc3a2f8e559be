"""Runs in Blender: exports a mapped card, plain cards and a ball with shape keys, as FBX, OBJ and GLB."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

np.bool = bool
FOLDER = Path(json.load(sys.stdin)["folder"])


def card(name, **inputs):
    """Add a card, and return its material's nodes. `Base_Color` stands for the input `Base Color`."""
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.name = name
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    bpy.context.object.data.materials.append(material)
    for socket, value in inputs.items():
        material.node_tree.nodes["Principled BSDF"].inputs[socket.replace("_", " ")].default_value = value
    return material.node_tree


def image(tree, name):
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(FOLDER / f"{name}.png"))
    return node


def materials():
    card("Gold", Base_Color=(0.2, 0.05, 0.01, 1), Metallic=0.75, Roughness=0.3, Alpha=0.6)
    card("Lamp", Emission=(1, 0.5, 0.25, 1), Emission_Strength=4)
    tree = card("Mapped", Alpha=0.5)
    shader = tree.nodes["Principled BSDF"]
    sockets = {"color": "Base Color", "glow": "Emission", "metal": "Metallic", "rough": "Roughness"}
    images = {name: image(tree, name) for name in (*sockets, "mask", "dents")}
    for name, socket in (sockets | {"mask": "Alpha"}).items():
        tree.links.new(images[name].outputs["Color"], shader.inputs[socket])
    normal = tree.nodes.new("ShaderNodeNormalMap")
    normal.inputs["Strength"].default_value = 0.5
    tree.links.new(images["dents"].outputs["Color"], normal.inputs["Color"])
    tree.links.new(normal.outputs[0], shader.inputs["Normal"])
    for name, turn in (("glow", 0.0), ("dents", 0.5)):
        mapping = tree.nodes.new("ShaderNodeMapping")
        for socket, value in enumerate([(0.1, 0.2, 0), (0, 0, turn), (2, 4, 1)], 1):
            mapping.inputs[socket].default_value = value
        tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["UV"], mapping.inputs[0])
        tree.links.new(mapping.outputs[0], images[name].inputs[0])
    images["glow"].extension = "EXTEND"
    bpy.ops.export_scene.gltf(filepath=str(FOLDER / "cards.glb"), export_tangents=True)
    bpy.ops.export_scene.fbx(filepath=str(FOLDER / "cards.fbx"), path_mode="RELATIVE", use_tspace=True)
    bpy.ops.export_scene.fbx(filepath=str(FOLDER / "embedded.fbx"), path_mode="COPY", embed_textures=True)
    bpy.ops.export_scene.obj(filepath=str(FOLDER / "legacy.obj"), path_mode="RELATIVE")
    for name, pbr in (("cards", False), ("pbr", True)):
        path = str(FOLDER / f"{name}.obj")
        bpy.ops.wm.obj_export(filepath=path, path_mode="RELATIVE", export_pbr_extensions=pbr)


def shapes():
    """Export a ball whose only animation is that of a shape key, and print it as it is at some frames."""
    bpy.ops.mesh.primitive_uv_sphere_add(segments=24, ring_count=12)
    bpy.ops.object.shade_smooth()
    ball, scene = bpy.context.object, bpy.context.scene
    ball.shape_key_add(name="Basis")
    nose, flat = ball.shape_key_add(name="Sphere.nose"), ball.shape_key_add(name="Flat", from_mix=False)
    for tip, side in zip(nose.data, flat.data, strict=True):
        tip.co.z += max(tip.co.z - 0.4, 0) ** 2 * 2
        side.co.x *= 0.5
    flat.value, scene.frame_end = 0.5, 25
    for frame, value in ((25, 1), (1, 0)):
        nose.value = value
        nose.keyframe_insert("value", frame=frame)
    options = {"bake_anim_use_all_actions": False, "bake_anim_simplify_factor": 0}
    bpy.ops.export_scene.fbx(filepath=str(FOLDER / "ball.fbx"), bake_anim_use_nla_strips=False, **options)
    for frame in (1, 8, 25):
        scene.frame_set(frame)
        vertices = ball.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        points = {"positions": [v.co[:] for v in vertices], "normals": [v.normal[:] for v in vertices]}
        print("RESULT", json.dumps({"seconds": (frame - 1) / scene.render.fps, **points}))


for build in (materials, shapes):
    for item in [*bpy.data.objects]:
        bpy.data.objects.remove(item)
    build()
