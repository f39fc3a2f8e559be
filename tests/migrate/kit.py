"""Small trees in the old dialect, and what must hold of any migration."""

import numpy as np

import sprue
from sprue.operations.check import check_folder
from sprue.operations.migrate import REPORT_FILE, migrate
from tests.formats.written import image
from tests.likeness import faces_of_instance, mismatch
from tests.support import write_tree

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


class Migration:
    """A tree and its migration, which the engine's rules accept and which looks the same."""

    def __init__(self, folder, files, *, stock=STOCK, enums=None, dialect="legacy", alike=None):
        """`alike` lists the models that the old dialect can open; by default, all that are left."""
        self.source, self.output = write_tree(folder / "old", stock | files), folder / "new"
        self.result = migrate(self.source, self.output, dialect, enums)
        self.report = self.text(REPORT_FILE)
        assert check_folder(self.output, dialect="fonline", enums=enums).errors == []
        assert self.result.errors == []
        self.old, self.new = (
            sprue.open(self.source, dialect, enums),
            sprue.open(self.output, "fonline", enums),
        )
        if alike is None:
            alike = [
                path for path in self.new.resources.descriptions() if self.old.resources.tree.exists(path)
            ]
            assert alike
        for path in alike:
            assert_alike(self.old, self.new, path)

    def text(self, path):
        return (self.output / path).read_bytes().decode()

    def files(self, pattern="*"):
        return sorted(path.relative_to(self.output).as_posix() for path in self.output.rglob(pattern))

    def asset(self, path):
        return self.new.resources.asset(path)

    def said(self, kind):
        return "\n".join(f"{e.file}:{e.line}: {e.message}" for e in self.result.report.entries[kind])


def assert_alike(old, new, path, *, phases=(0.13, 0.47, 0.83), every=1):
    """The same mappings and layer values, and the same faces in each: between keys, and `every` nth value."""
    before, after = old.model(path), new.model(path)
    assert _tables(before) == _tables(after)
    instances = old.instance(path), new.instance(path)

    def compare(what):
        assert mismatch(*map(faces_of_instance, instances)) < 1e-3, (path, what)
        effects = [{batch.effect for batch in instance.batches} for instance in instances]
        assert effects[0] == effects[1] and len(instances[0].particles) == len(instances[1].particles)

    compare("at first")
    for pair in before.anims:
        for phase in phases:
            for instance in instances:
                instance.play(*pair, fade=0)
                instance.play(*pair, phase=phase, freeze=True)
            compare((pair, phase))
        if instances[0].duration:
            assert np.isclose(*(instance.duration / instance.rate for instance in instances))
    chosen = [{layer: value} for layer, values in before.layer_values.items() for value in values]
    for layers in chosen[::every]:
        for instance in instances:
            instance.set_layers(layers)
        compare(layers)


def _tables(model):
    definition = model.definition
    anims = [(pair, anim.speed, anim.reversed) for pair, anim in model.anims.items()]
    overrides = [(item.pair, item.layer, item.value) for item in definition.layer_overrides]
    aliases = definition.state_aliases, definition.action_aliases
    bones = definition.rotation_bone, definition.fast_transition_bones
    return anims, overrides, aliases, bones, model.layer_values
