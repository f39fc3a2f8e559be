"""Small meshes as text `.x` files, for tests that need real files."""

import numpy as np

from tests.formats.written import image

CORNERS = np.array([[0, 0, 0], [0.5, 0, 0], [0, 1, 0], [0.1, 0.2, 0.5]])
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
TEXTURES = {
    "red.tga": image("TGA", (255, 0, 0)),
    "green.tga": image("TGA", (0, 255, 0)),
    "blue.tga": image("TGA", (0, 0, 255)),
}


def _list(numbers, between=","):
    return between.join(str(number) for number in np.asarray(numbers).tolist())


def _rows(rows):
    rows = list(rows)
    return f"{len(rows)}; {','.join(rows)};"


def x_file(*objects):
    return "xof 0303txt 0032\nAnimTicksPerSecond { 10; }\n" + "\n".join(objects)


def frame(name, *contents, at=(0, 0, 0), basis=((1, 0, 0), (0, 1, 0), (0, 0, 1))):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[3, :3] = basis, at
    return f"Frame {name} {{ FrameTransformMatrix {{ {_list(matrix.ravel())};; }}\n{' '.join(contents)} }}\n"


def mesh(*textures, bones=(), corners=CORNERS, faces=FACES):
    """A tetrahedron. Its faces take the textures in turn, and its corners the bones."""
    parts = [
        _rows(f"{_list(corner, ';')};" for corner in corners),
        _rows(f"{len(face)};{_list(face)};" for face in faces),
        f"MeshTextureCoords {{ {_rows(f'{x};{y};' for x, y, _ in corners)} }}",
    ]
    if textures:
        materials = (
            f'Material {{ 1;1;1;1;; 0; 0;0;0;; 0;0;0;; TextureFilename {{ "{t}"; }} }}' for t in textures
        )
        chosen = _rows(str(face % len(textures)) for face in range(len(faces)))
        parts.append(f"MeshMaterialList {{ {len(textures)}; {chosen} {' '.join(materials)} }}")
    for number, bone in enumerate(bones):
        own = range(number, len(corners), len(bones))
        weights, offset = _list([1.0] * len(own)), _list(np.eye(4).ravel())
        parts.append(f'SkinWeights {{ "{bone}"; {len(own)}; {_list(own)}; {weights}; {offset};; }}')
    return f"Mesh {{ {' '.join(parts)} }}"


def clip(name, *frames, ticks=(0, 4, 10), length=1.0):
    """Each of the frames turns far about a slanted axis, and slides. Quaternions have this `length`."""
    halves = np.radians([10, 60, -25])[:, None]
    turns = length * np.hstack([np.cos(halves), np.sin(halves) * (0.6, 0.48, 0.64)])
    rotations = _rows(f"{tick};4;{_list(turn)};;" for tick, turn in zip(ticks, turns, strict=False))
    places = _rows(f"{tick};3;{tick / 20},0.5,0.1;;" for tick in ticks)
    keys = f"AnimationKey {{ 0; {rotations} }} AnimationKey {{ 2; {places} }}"
    return f"AnimationSet {name} {{ {' '.join(f'Animation {{ {{ {f} }} {keys} }}' for f in frames)} }}"


def bones(*contents):
    """Hip and Arm. The contents hang from Arm."""
    return frame("Hip", frame("Arm", *contents, at=(0, 0.5, 0)), at=(0.1, 0, 0.2))


BODY = x_file(
    frame("", bones(), frame("Skin", mesh("red.tga", "green.tga", "blue.tga", bones=("Hip", "Arm")))),
    clip("Walk", "Hip", "Arm"),
    clip("Run", "Arm"),
)
HAT = x_file(frame("Hat", mesh("blue.tga"), at=(0, 0.3, 0)))
STOCK = {"body.x": BODY, "hat.x": HAT, **TEXTURES}
