"""A crowd of the demo's foxes in Panda3D. Sprue poses them, and the GPU skins them, a draw at a time.

    pip install panda3d
    sprue demo
    python examples/panda3d_crowd.py demo --count 1000

Each part is uploaded once, however many outfits have it. A frame uploads one array of palettes, and a number
for each wearer of each part. Foxes that are out of view are left out, and distant ones are simplified.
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
uniform samplerBuffer palettes;
uniform isamplerBuffer palette_starts;
in vec4 position, normal, colour, joints, weights;
in vec2 uv;
out vec3 posed_normal;
out vec4 tint;
out vec2 place;

// A palette is three rows, which become this matrix's columns. So vectors go on its left.
mat3x4 palette(float joint) {
    int row = 3 * (texelFetch(palette_starts, gl_InstanceID).r + int(joint));
    return mat3x4(texelFetch(palettes, row), texelFetch(palettes, row + 1), texelFetch(palettes, row + 2));
}

void main() {
    mat3x4 skin = weights.x * palette(joints.x) + weights.y * palette(joints.y)
                + weights.z * palette(joints.z) + weights.w * palette(joints.w);
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(position * skin, 1);
    posed_normal = vec4(normal.xyz, 0) * skin;
    tint = colour;
    place = uv;
}
"""

FRAGMENT_SHADER = """#version 150
uniform sampler2D image;
in vec3 posed_normal;
in vec4 tint;
in vec2 place;
out vec4 pixel;

void main() {
    float sun = max(dot(normalize(posed_normal), normalize(vec3(-0.5, 0.7, 0.6))), 0.0);
    pixel = vec4(texture(image, place).rgb * tint.rgb * sqrt(0.35 + 0.8 * sun), 1);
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
    crowd = library.crowd("hero.fo3d", len(parade.outfits), [OUTFITS[number] for number in parade.outfits])
    for action in np.unique(parade.actions).tolist():
        chosen = parade.actions == action
        crowd.play("Unarmed", action, which=crowd.ids[chosen], phase=parade.phases[chosen], fade=0)
    return crowd


class Drawing:
    """One of a frame's draws: one mesh, drawn once for each of its wearers."""

    def __init__(self, draw: sprue.Draw, image: p3d.Texture, scene: p3d.NodePath) -> None:
        self._starts = p3d.Texture()
        node = p3d.GeomNode("draw")
        node.add_geom(geom_of(draw))
        node.set_bounds(p3d.OmniBoundingVolume())  # Panda3D cannot know where the shader puts the vertices
        node.set_final(True)
        self.path = scene.attach_new_node(node)
        self.path.set_two_sided(not draw.cull)
        self.path.set_shader_inputs(image=image, palette_starts=self._starts)

    def show(self, palette_starts: np.ndarray) -> None:
        fill(self._starts, palette_starts, p3d.Texture.T_int, p3d.Texture.F_r32i)
        self.path.set_instance_count(len(palette_starts))
        self.path.show()


def geom_of(draw: sprue.Draw) -> p3d.Geom:
    """The bind pose."""
    columns = {
        "position": draw.bind_positions,
        "normal": draw.bind_normals,
        "uv": draw.uvs,
        "colour": draw.colors,
        "joints": draw.joint_indices,
        "weights": draw.weights,
    }
    layout = p3d.GeomVertexArrayFormat()
    for name, values in columns.items():
        layout.add_column(name, values.shape[1], p3d.Geom.NT_float32, p3d.Geom.C_other)
    vertices = p3d.GeomVertexData("draw", p3d.GeomVertexFormat.register_format(layout), p3d.Geom.UH_static)
    vertices.modify_array_handle(0).copy_data_from(np.hstack(list(columns.values())).astype(np.float32))
    triangles = p3d.GeomTriangles(p3d.Geom.UH_static)
    triangles.set_index_type(p3d.Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(draw.triangles.astype(np.uint32))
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


def fill(texture: p3d.Texture, texels: np.ndarray, kind: int, format: int) -> None:
    """Put an array into a buffer texture, which grows as it must."""
    if not texture.has_ram_image() or texture.get_x_size() < len(texels):
        texture.setup_buffer_texture(len(texels) * 5 // 4 + 1, kind, format, p3d.Geom.UH_dynamic)
    np.frombuffer(texture.modify_ram_image(), np.uint8)[: texels.nbytes] = texels.ravel().view(np.uint8)


class Window(ShowBase):
    """Draws a crowd. A subclass says how it moves."""

    def __init__(self, library: sprue.Library, crowd: sprue.Crowd, tolerance: float = 1.0) -> None:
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
        self.palettes, self.drawings, self.images = p3d.Texture(), {}, {None: texture_of(WHITE)}
        self.render.set_shader_input("palettes", self.palettes)
        self.library, self.crowd, self.tolerance = library, crowd, tolerance

    def advance(self, seconds: float) -> None:
        """Move the crowd on."""

    def upload(self) -> None:
        matrix = self.render.get_mat(self.cam) * self.camLens.get_projection_mat()  # it acts on row vectors
        size = self.win.get_x_size(), self.win.get_y_size()
        frame = self.crowd.frame(sprue.Frustum(np.array(matrix).T, size, self.tolerance))
        fill(self.palettes, frame.palettes.reshape(-1, 4), p3d.Texture.T_float, p3d.Texture.F_rgba32)
        for drawing in self.drawings.values():
            drawing.path.hide()
        for draw in frame.draws:
            if draw not in self.drawings:
                if (key := draw.material.texture) not in self.images:
                    self.images[key] = texture_of(self.library.texture(key))
                self.drawings[draw] = Drawing(draw, self.images[key], self.render)
            self.drawings[draw].show(draw.palette_starts)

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
    def __init__(self, library: sprue.Library, parade: Parade, tolerance: float) -> None:
        self.parade, self.time = parade, 0.0
        super().__init__(library, gather(library, parade), tolerance)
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
    parser.add_argument("--tolerance", type=float, default=1.0, help="pixels by which meshes may simplify")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("--count must be at least 1")
    try:
        show = Show(sprue.open(options.root), Parade(options.count), options.tolerance)
        if options.screenshot:
            show.advance(options.time)
            show.photograph(options.screenshot)
        else:
            show.play()
    except sprue.SprueError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
