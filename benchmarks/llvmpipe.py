"""Sprue's plain and physical shading in OpenGL, which Mesa's llvmpipe runs on the calling thread."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from sprue.assets import Material
from sprue.assets.color import to_linear
from sprue.assets.material import BASE_COLOR, EMISSIVE
from sprue.core.arrays import Floats, Pixels
from sprue.kernels.raster_light import BRIGHTEST, LEAST_ROUGHNESS
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.meshes import Mesh
from sprue.rendering.cpu.studio import studio_for, studio_tables
from sprue.rendering.cpu.textures import Texture
from sprue.rendering.environment import LAMPS
from sprue.rendering.lights import LIGHTS, lights_for

Draw = Callable[[], Pixels]
"""Draws a picture's 2 × 2 samples a pixel, and returns them. It is spared averaging them."""

_SRGB8_ALPHA8 = 0x8C43

_PLAIN_VERTEX = f"""#version 330
uniform mat4 matrix; uniform vec4 directions[{len(LIGHTS)}]; uniform vec3 colours[{len(LIGHTS)}];
in vec3 position; in vec3 normal; in vec2 uv; out vec2 place; out vec3 shade;
void main() {{
    vec3 light = vec3(0);
    for (int i = 0; i < {len(LIGHTS)}; i++) light += colours[i] * max(0, dot(vec4(normal, 1), directions[i]));
    gl_Position = matrix * vec4(position, 1); place = uv; shade = sqrt(light);
}}"""
_PLAIN_FRAGMENT = """#version 330
uniform sampler2D image; in vec2 place; in vec3 shade; out vec4 colour;
void main() { colour = vec4(texture(image, place).rgb * shade, 1); }"""

_PHYSICAL_VERTEX = """#version 330
uniform mat4 matrix; uniform mat3 to_room; uniform vec3 eye;
in vec3 position; in vec3 normal; in vec4 tangent; in vec2 uv;
out vec2 place; out vec3 up; out vec4 along; out vec3 to_eye;
void main() {
    gl_Position = matrix * vec4(position, 1); place = uv; to_eye = to_room * (eye - position);
    up = to_room * normal; along = vec4(to_room * tangent.xyz, tangent.w);
}"""
_PHYSICAL_FRAGMENT = f"""#version 330
uniform sampler2D base_color, normal_map, metallic_roughness, occlusion, emissive, matt, response;
uniform sampler2DArray rooms; uniform float last_room;
uniform vec3 base_factor, emissive_factor, lamps[{2 * len(LAMPS)}]; uniform vec4 factors;
in vec2 place; in vec3 up; in vec4 along; in vec3 to_eye; out vec4 colour;
vec3 squared(vec4 texel) {{ return texel.rgb * texel.rgb; }}
vec2 in_room(vec3 way) {{ return way.xz * inversesqrt(8 + 8 * way.y) + 0.5; }}
vec3 mirrored(vec3 f0, vec2 own) {{
    return (f0 * own.x + own.y) / (1 - (1 - own.x - own.y) * (f0 + (1 - f0) / 21));
}}
void main() {{
    vec3 base = texture(base_color, place).rgb * base_factor, view = normalize(to_eye), n = normalize(up);
    vec3 t = normalize(along.xyz - n * dot(n, along.xyz)), bump = texture(normal_map, place).xyz * 2 - 1;
    n = normalize((t * bump.x + cross(n, t) * sign(along.w) * bump.y) * factors.z + n * bump.z);
    vec2 finish = texture(metallic_roughness, place).bg * factors.xy;
    float metal = finish.x, rough = max(finish.y, {LEAST_ROUGHNESS}), alpha2 = rough * rough * rough * rough;
    float facing = dot(n, view), seen = clamp(facing, 0, 1), room = rough * last_room;
    vec2 own = squared(texture(response, vec2(facing, rough))).xy;
    vec2 lobe = in_room(normalize(mix(2 * facing * n - view, n, alpha2)));
    vec4 sharper = texture(rooms, vec3(lobe, floor(room))), duller = texture(rooms, vec3(lobe, ceil(room)));
    vec3 varnish = mirrored(vec3(0.04), own), f0 = mix(vec3(0.04), base, metal), body = base * (1 - metal);
    vec3 light = squared(mix(sharper, duller, fract(room))) * mix(varnish, mirrored(base, own), metal);
    light += squared(texture(matt, in_room(n))) * body * (1 - varnish);
    light *= {BRIGHTEST} * mix(1, texture(occlusion, place).r, factors.w);
    vec3 scattered = 1 + f0 * (1 / max(own.x + own.y, 0.1) - 1);
    for (int i = 0; i < {2 * len(LAMPS)}; i += 2) {{
        vec3 between = normalize(lamps[i] + view);
        float lit = clamp(dot(n, lamps[i]), 0, 1), peak = clamp(dot(n, between), 0, 1);
        float spread = peak * peak * (alpha2 - 1) + 1, edge = 1 - clamp(dot(view, between), 0, 1);
        float hidden = lit * sqrt(mix(seen * seen, 1, alpha2)) + seen * sqrt(mix(lit * lit, 1, alpha2));
        float grazing = edge * edge * edge * edge * edge;
        vec3 specular = mix(f0, vec3(1), grazing) * (0.5 * alpha2 / (spread * spread * max(hidden, 1e-6)));
        light += lamps[i + 1] * lit * (body * 0.96 * (1 - grazing) + specular * scattered);
    }}
    colour = vec4(light + texture(emissive, place).rgb * emissive_factor, 1);
}}"""


def plain(mesh: Mesh, image: Pixels, camera: Camera) -> Draw:
    """Prepare to draw a mesh with one texture, lit at its vertices."""
    lights = lights_for(camera)
    uniforms = {"directions": lights[:, :4], "colours": lights[:, 4:]}
    vertices = {"position": mesh.positions, "normal": mesh.normals, "uv": mesh.uvs}
    program = _context().program(vertex_shader=_PLAIN_VERTEX, fragment_shader=_PLAIN_FRAGMENT)
    return _drawing(program, mesh, camera, vertices, uniforms, {"image": _map(image)})


def physical(mesh: Mesh, material: Material, images: Mapping[str, Pixels], camera: Camera) -> Draw:
    """Prepare to draw a mesh with all five maps, in Sprue's studio. llvmpipe's formats handle sRGB."""
    rooms, matt, response = map(_levels, studio_tables())
    textures = {
        name.replace("normal", "normal_map"): _map(image, srgb=name in (BASE_COLOR, EMISSIVE))
        for name, image in images.items()
    }
    textures |= {"rooms": _table(rooms), "matt": _table(matt), "response": _table(response)}
    uniforms = {
        "to_room": camera.level.T,
        "eye": np.linalg.inv(camera.view)[:3] @ (0, 0, camera.distance, 1),
        "lamps": studio_for(camera).lamps,
        "last_room": len(rooms) - 1,
        "base_factor": to_linear(np.array(material.color))[:3],
        "emissive_factor": np.multiply(material.emissive, material.emissive_strength),
        "factors": (
            material.metallic,
            material.roughness,
            material.normal_scale,
            material.occlusion_strength,
        ),
    }
    vertices = {"position": mesh.positions, "normal": mesh.normals, "uv": mesh.uvs}
    vertices["tangent"] = mesh.varyings.tangents
    program = _context().program(vertex_shader=_PHYSICAL_VERTEX, fragment_shader=_PHYSICAL_FRAGMENT)
    return _drawing(program, mesh, camera, vertices, uniforms, textures, srgb=True)


@cache
def _context() -> Any:
    os.environ.update(LP_NUM_THREADS="0", LIBGL_ALWAYS_SOFTWARE="1", GALLIUM_DRIVER="llvmpipe")
    import moderngl

    context = moderngl.create_standalone_context(backend="egl")
    assert "llvmpipe" in context.info["GL_RENDERER"]
    context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    context.enable_direct(0x8DB9)  # GL_FRAMEBUFFER_SRGB, which acts only on a target in that format
    context.front_face = "cw"  # rows run down
    return context


def _map(image: Pixels, *, srgb: bool = False) -> Any:
    texture = _context().texture(image.shape[1::-1], 4, image.tobytes(), internal_format=_SRGB8_ALPHA8 * srgb)
    texture.build_mipmaps()
    return texture


def _levels(table: Texture) -> Pixels:
    """Return the (L, side, side, 4) levels of one of the studio's tables, all at the size of the first."""
    texels, levels = table.mipmaps
    size, images = tuple(levels[0, 1:]), []
    for start, side, _ in levels:
        padded = texels[start:][: (side + 2) ** 2].view(np.uint8).reshape(side + 2, side + 2, 4)
        images.append(Image.fromarray(padded[1:-1, 1:-1, :3]).resize(size, Image.Resampling.BILINEAR))
    return np.array([image.convert("RGBA") for image in images])


def _table(levels: Pixels) -> Any:
    count, side = levels.shape[:2]
    if count > 1:
        texture = _context().texture_array((side, side, count), 4, levels.tobytes())
    else:
        texture = _context().texture((side, side), 4, levels.tobytes())
    texture.repeat_x = texture.repeat_y = False
    return texture


def _drawing(
    program: Any,
    mesh: Mesh,
    camera: Camera,
    vertices: Mapping[str, Floats],
    uniforms: Mapping[str, Any],
    textures: Mapping[str, Any],
    *,
    srgb: bool = False,
) -> Draw:
    context, size = _context(), (2 * camera.width, 2 * camera.height)
    to_clip = np.array([[4 / size[0], 0, 0, -1], [0, 4 / size[1], 0, -1], [0, 0, -0.5, 0], [0, 0, 0, 1]])
    for name, value in {**uniforms, "matrix": (to_clip @ camera.matrix).T}.items():
        program[name].write(np.asarray(value, np.float32).tobytes())
    for unit, name in enumerate(textures):
        program[name] = unit
    layout = " ".join(f"{values.shape[1]}f" for values in vertices.values())
    interleaved = context.buffer(np.hstack([*vertices.values()]).tobytes()), layout, *vertices
    shape = context.vertex_array(program, [interleaved], context.buffer(mesh.patches[0].faces.tobytes()))
    colours = context.texture(size, 4, internal_format=_SRGB8_ALPHA8 * srgb)
    target = context.framebuffer(colours, context.depth_renderbuffer(size))

    def frame() -> Pixels:
        target.use()
        target.clear()
        for unit, texture in enumerate(textures.values()):
            texture.use(unit)
        shape.render()
        return np.frombuffer(target.read(components=4), np.uint8).reshape(*size[::-1], 4)

    return frame
