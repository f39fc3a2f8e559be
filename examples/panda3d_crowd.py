"""A crowd of the demo's foxes in Panda3D. Sprue poses them, and the GPU skins them, a batch at a time.

    pip install panda3d
    sprue demo
    python examples/panda3d_crowd.py demo --count 1000

Geometry is uploaded once for each outfit. A frame uploads only matrix palettes and visibility flags.
"""

import argparse
import sys

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d import core as p3d

import sprue

OUTFITS = [
    {"outfit": "ranger", "hat": "cap", "weapon": "axe"},
    {"outfit": "knight", "hat": "helmet", "weapon": "sword", "offhand": "shield"},
    {"outfit": "wizard", "hat": "pointed", "weapon": "staff", "fur": "arctic"},
    {"outfit": "pirate", "hat": "tricorne", "weapon": "cutlass", "fur": "silver"},
    {"fur": "sandy"},
]
ACTIONS = ["Wave", "Walk", "Attack", "Walk", "Idle", "Walk"]
"""What each ring does, from the centre outwards."""

RING_GAP = 1.5
WALKING_SPEED = 0.675
"""Metres a second, at which the feet do not slide."""

WINDOW = 1280, 720
FIELD_OF_VIEW = 30
"""Degrees, from top to bottom."""
PITCH = 28
BACKGROUND = 0.55, 0.74, 0.62, 1.0
WHITE = np.full((1, 1, 4), 255, np.uint8)

VERTEX_SHADER = """#version 150
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform samplerBuffer palettes, visible;
uniform int binding_count, range_count;
in vec4 position, normal, colour, bindings, weights;
in vec2 uv;
in float range, textured;
out vec3 posed_normal;
out vec4 tint;
out vec2 place;
flat out float has_image;

// Sprue's matrices lie row by row, so this is the transpose, and vectors go on its left.
mat4 binding(float index) {
    int row = 4 * (gl_InstanceID * binding_count + int(index));
    return mat4(texelFetch(palettes, row), texelFetch(palettes, row + 1),
                texelFetch(palettes, row + 2), texelFetch(palettes, row + 3));
}

void main() {
    mat4 skin = weights.x * binding(bindings.x) + weights.y * binding(bindings.y)
              + weights.z * binding(bindings.z) + weights.w * binding(bindings.w);
    bool shown = texelFetch(visible, gl_InstanceID * range_count + int(range)).r > 0.0;
    gl_Position = shown ? p3d_ModelViewProjectionMatrix * (position * skin) : vec4(2, 2, 2, 1);
    posed_normal = normal.xyz * mat3(skin);
    tint = colour;
    place = uv;
    has_image = textured;
}
"""

FRAGMENT_SHADER = """#version 150
uniform sampler2D image;
in vec3 posed_normal;
in vec4 tint;
in vec2 place;
flat in float has_image;
out vec4 pixel;

void main() {
    float sun = max(dot(normalize(posed_normal), normalize(vec3(-0.5, 0.7, 0.6))), 0.0);
    vec3 paint = mix(vec3(1), texture(image, place).rgb, has_image);
    pixel = vec4(paint * tint.rgb * sqrt(0.35 + 0.8 * sun), 1);
}
"""


class Parade:
    """Who wears what, and does what, and where. Members stand in rings, of which every other one marches."""

    def __init__(self, count: int) -> None:
        members = np.arange(count)
        rings = np.sqrt(members / 3).astype(int)
        self.outfits = members % len(OUTFITS)
        self.actions = np.array(ACTIONS)[rings % len(ACTIONS)]
        self.phases = members * 0.618 % 1
        self.radii = RING_GAP * (rings + 0.5)
        self._angles = 2 * np.pi * (members - 3 * rings**2) / (6 * rings + 3)
        self._turns = np.where(self.actions == "Walk", (-1) ** (rings // 2), 0)

    def places(self, time: float) -> tuple[np.ndarray, np.ndarray]:
        """(n, 3) positions and (n,) facings."""
        angles = self._angles + self._turns * WALKING_SPEED * time / self.radii
        positions = np.column_stack([np.sin(angles), np.zeros(len(angles)), np.cos(angles)])
        return positions * self.radii[:, None], np.degrees(angles) * abs(self._turns) + 90 * self._turns

    @property
    def camera_distance(self) -> float:
        return 2.6 * self.radii[-1] + 4


def gather(library: sprue.Library, parade: Parade):
    crowd = library.crowd("hero.fo3d", len(parade.outfits))
    for number, layers in enumerate(OUTFITS):
        crowd.set_layers(layers, which=crowd.ids[parade.outfits == number])
    for action in np.unique(parade.actions).tolist():
        chosen = parade.actions == action
        crowd.play("Unarmed", action, which=crowd.ids[chosen], phase=parade.phases[chosen], fade=0)
    return crowd


class Drawing:
    """One batch of one outfit, drawn once for each of its wearers."""

    def __init__(self, library: sprue.Library, batch, wearers: int, scene: p3d.NodePath) -> None:
        self._batch = batch
        bindings, ranges = batch.palettes.shape[1], len(batch.ranges)
        self._palettes = buffer_texture(wearers * bindings * 4, p3d.Texture.T_float, p3d.Texture.F_rgba32)
        self._visible = buffer_texture(wearers * ranges, p3d.Texture.T_unsigned_byte, p3d.Texture.F_red)
        node = p3d.GeomNode("batch")
        node.add_geom(geom_of(batch))
        node.set_bounds(p3d.OmniBoundingVolume())  # Panda3D cannot know where the shader puts the vertices
        node.set_final(True)
        path = scene.attach_new_node(node)
        path.set_instance_count(wearers)
        path.set_two_sided(not batch.cull)
        path.set_shader_inputs(
            image=texture_of(library.texture(batch.textures[0]) if batch.textures[0] else WHITE),
            palettes=self._palettes,
            visible=self._visible,
            binding_count=bindings,
            range_count=ranges,
        )

    def upload(self) -> None:
        self._palettes.set_ram_image(self._batch.palettes.ravel().view(np.uint8))
        self._visible.set_ram_image(self._batch.visible.ravel().view(np.uint8))


def geom_of(batch) -> p3d.Geom:
    """The bind pose, with the number of each vertex's range, by which the shader hides it.

    A range whose material has no texture may share a batch with others that have one, and must not show that.
    """
    ranges, textured = np.zeros((2, len(batch.weights), 1))
    for number, span in enumerate(batch.ranges):
        ranges[span.vertices], textured[span.vertices] = number, span.material.texture is not None
    columns = {
        "position": batch.bind_positions,
        "normal": batch.bind_normals,
        "uv": batch.uvs,
        "colour": batch.colors,
        "bindings": batch.joint_indices,
        "weights": batch.weights,
        "range": ranges,
        "textured": textured,
    }
    layout = p3d.GeomVertexArrayFormat()
    for name, values in columns.items():
        layout.add_column(name, values.shape[1], p3d.Geom.NT_float32, p3d.Geom.C_other)
    vertices = p3d.GeomVertexData("batch", p3d.GeomVertexFormat.register_format(layout), p3d.Geom.UH_static)
    vertices.modify_array_handle(0).copy_data_from(np.hstack(list(columns.values())).astype(np.float32))
    triangles = p3d.GeomTriangles(p3d.Geom.UH_static)
    triangles.set_index_type(p3d.Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(batch.triangles.astype(np.uint32))
    geom = p3d.Geom(vertices)
    geom.add_primitive(triangles)
    return geom


def texture_of(pixels: np.ndarray) -> p3d.Texture:
    """The top row goes first, where v is 0, as Sprue's UVs expect."""
    height, width, _ = pixels.shape
    texture = p3d.Texture()
    texture.setup_2d_texture(width, height, p3d.Texture.T_unsigned_byte, p3d.Texture.F_rgba)
    texture.set_ram_image_as(pixels.tobytes(), "RGBA")
    return texture


def buffer_texture(texels: int, kind: int, format: int) -> p3d.Texture:
    texture = p3d.Texture()
    texture.setup_buffer_texture(texels, kind, format, p3d.Geom.UH_dynamic)
    return texture


class Window(ShowBase):
    """Draws a crowd, whose members and outfits stay the same. A subclass says how it moves."""

    def __init__(self, library: sprue.Library, crowd: sprue.Crowd) -> None:
        settings = ["coordinate-system y-up-right", "gl-version 3 2", "audio-library-name null"]
        settings += ["window-title Sprue", "win-size {} {}".format(*WINDOW)]
        p3d.load_prc_file_data("", "\n".join(settings))
        super().__init__()
        self.set_background_color(*BACKGROUND)
        self.disable_mouse()
        self.accept("escape", sys.exit)
        self.camLens.set_min_fov(FIELD_OF_VIEW)
        self.camera.set_p(-PITCH)
        self.render.set_shader(p3d.Shader.make(p3d.Shader.SL_GLSL, VERTEX_SHADER, FRAGMENT_SHADER))
        self.drawings = [
            Drawing(library, batch, len(group.ids), self.render)
            for group in crowd.groups
            for batch in group.batches
        ]

    def advance(self, seconds: float) -> None:
        """Move the crowd on."""

    def upload(self) -> None:
        for drawing in self.drawings:
            drawing.upload()

    def play(self) -> None:
        def tick(task):
            self.advance(self.clock.dt)
            self.upload()
            return task.cont

        self.task_mgr.add(tick)
        self.set_frame_rate_meter(True)
        self.run()

    def photograph(self, path: str) -> None:
        self.upload()
        for _ in range(2):  # one for each buffer of the window
            self.graphics_engine.render_frame()
        if not self.win.save_screenshot(p3d.Filename.from_os_specific(path)):
            sys.exit(f"error: cannot write {path}")


class Show(Window):
    def __init__(self, library: sprue.Library, parade: Parade) -> None:
        self.parade, self.crowd, self.time = parade, gather(library, parade), 0.0
        super().__init__(library, self.crowd)
        self.camera.set_pos(self.camera, 0, 0, parade.camera_distance)

    def advance(self, seconds: float) -> None:
        self.time += seconds
        positions, facings = self.parade.places(self.time)
        self.crowd.place(positions, facing=facings)
        self.crowd.update(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", nargs="?", default="demo", help="the folder that `sprue demo` made")
    parser.add_argument("--count", type=int, default=300, help="how many foxes")
    parser.add_argument("--screenshot", metavar="FILE", help="save one frame, and quit")
    parser.add_argument("--time", type=float, default=0.0, help="the moment of that frame, in seconds")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("--count must be at least 1")
    try:
        show = Show(sprue.open(options.root), Parade(options.count))
        if options.screenshot:
            show.advance(options.time)
            show.photograph(options.screenshot)
        else:
            show.play()
    except sprue.SprueError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
