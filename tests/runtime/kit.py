"""Small models built in memory, so that the runtime is tested without readers or the baker."""

import numpy as np

from sprue.assets import (
    ATTRIBUTES,
    Asset,
    Channel,
    ChannelPath,
    Clip,
    Drawable,
    Interpolation,
    Material,
    Skeleton,
    Vertices,
)
from sprue.assets.transforms import IDENTITY_TRS, axis_angle, normalised
from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.model import Anim, ClipRef, Definition, Link, Model
from sprue.model.bounds import MeasuredBounds
from sprue.runtime import Context, Crowd, Instance

HERE = Source("test.fo3d", 1)
X, Y, Z = np.eye(3)
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]

IDLE, WALK, RUN = (1, 1), (1, 3), (1, 5)


def skeleton(**joints):
    """Each joint is `name=(parent, translation)`; the parent of a top joint is ""."""
    names = ["", *joints]
    trs = np.tile(IDENTITY_TRS, (len(names), 1))
    trs[1:, :3] = [offset for _, offset in joints.values()]
    return Skeleton.from_trs(names, [-1, *(names.index(parent) for parent, _ in joints.values())], trs)


def drawable(rig, name, positions=TRIANGLE, triangles=None, *, texture=None, skin=None, node=None, **more):
    """On the node of its name. `skin` gives, for each vertex, a mapping of joint to weight."""
    positions = np.array(positions, float)
    triangles = np.arange(len(positions)).reshape(-1, 3) if triangles is None else np.array(triangles)
    joint = rig.index[node or name]
    bones = sorted({bone for vertex in skin for bone in vertex}) if skin else [rig.names[joint]]
    influences, weights = np.zeros((len(positions), 4), int), np.zeros((len(positions), 4))
    for row, vertex in enumerate(skin or [{bones[0]: 1}] * len(positions)):
        influences[row, : len(vertex)] = [bones.index(bone) for bone in vertex]
        weights[row, : len(vertex)] = list(vertex.values())
    joints = [rig.index[bone] for bone in bones]
    fields = {
        "normals": np.tile(Z, (len(positions), 1)),
        "uvs": positions[:, :2],
        "materials": (Material().with_texture(texture),),
        "triangle_materials": np.zeros(len(triangles), int),
        "offsets": np.linalg.inv(rig.rest_world[joints]) @ rig.rest_world[joint],
    }
    fields |= {"positions": positions, "joints": joints, "influences": influences, "weights": weights}
    return flat_drawable(name=name, joint=joint, triangles=triangles, **fields | more)


def flat_drawable(**fields):
    """A drawable from its own fields and those of its vertices, side by side."""
    columns = {name: fields.pop(name) for name in (*ATTRIBUTES, "influences", "weights") if name in fields}
    return Drawable(vertices=Vertices(**columns), **fields)


def slide(rig, joint, *keys, interpolation=Interpolation.LINEAR):
    """A translation channel from (time, vector) keys."""
    times, values = zip(*keys, strict=True)
    return Channel(
        rig.index[joint], ChannelPath.TRANSLATION, np.array(times), np.array(values, float), interpolation
    )


def turn(rig, joint, axis, *keys):
    """A rotation channel from (time, degrees) keys."""
    times, angles = zip(*keys, strict=True)
    values = np.array([axis_angle(axis, angle) for angle in angles])
    return Channel(rig.index[joint], ChannelPath.ROTATION, np.array(times), values)


def asset(rig, *drawables, **clips):
    """Each clip is `name=[channels]`, and lasts until its last key."""
    made = {
        name: Clip.from_channels(name, float(max(c.times[-1] for c in channels)), channels)
        for name, channels in clips.items()
    }
    return Asset(rig, drawables, made)


def prop(name="Prop", **options):
    """One triangle on one node."""
    rig = skeleton(**{name: ("", (0, 0, 0))})
    return asset(rig, drawable(rig, name, **options))


def link(kind, layer=0, value=0, child="", **fields):
    return Link(kind, HERE, layer, value, child, **fields)


def anim(pair, clip, file="body.glb", **options):
    return Anim(pair, ClipRef(file, clip), HERE, **options)


def described(*links, mesh="body.glb", path="hero.fo3d", default=None, **fields):
    return Definition(path, mesh, default or link("default"), links, **fields)


def random_rig(rng, joints):
    parents = [-1, *(int(rng.integers(max(0, j - 4), j)) for j in range(1, joints))]
    trs = np.tile(IDENTITY_TRS, (joints, 1))
    trs[1:, :3] = rng.uniform(-0.3, 0.3, (joints - 1, 3))
    trs[1:, 3:7] = normalised(rng.normal(size=(joints - 1, 4)))
    return Skeleton.from_trs(["", *(f"j{j}" for j in range(1, joints))], parents, trs)


def random_channels(rng, rig, duration, interpolation=Interpolation.LINEAR):
    """Wild keys at uneven times, on most of the joints."""
    channels = []
    for joint in np.flatnonzero(rng.random(len(rig) - 1) < 0.8) + 1:
        for path in ChannelPath:
            times = np.unique([0, duration, *rng.choice(np.linspace(0, duration, 23), 3)])
            shape = (len(times), 4 if path == ChannelPath.ROTATION else 3)
            values = [
                rng.uniform(-0.3, 0.3, shape),
                normalised(rng.normal(size=shape)),
                rng.uniform(0.9, 1.1, shape),
            ]
            slopes = (
                rng.normal(0, 0.3, (len(times), 2, shape[1]))
                if interpolation == Interpolation.CUBIC
                else None
            )
            channels.append(Channel(int(joint), path, times, values[path], interpolation, slopes))
    return channels


class Kit:
    """The `Resources` of some assets and definitions."""

    def __init__(self, assets, *definitions, **settings):
        self.settings = Settings(**settings)
        self.assets = assets
        self._definitions = {definition.path: definition for definition in definitions}
        self._models = {}
        self.context = Context(self)

    def asset(self, path):
        if path not in self.assets:
            raise SprueError(f"{path} does not exist")
        return self.assets[path]

    def model(self, path):
        if path not in self._models:
            self._models[path] = Model(self._definitions.get(path) or Definition.bare(path), self.asset)
        return self._models[path]

    def derived(self, recipe, make):
        return make()

    def bounds(self, model):
        return MeasuredBounds(model, self)

    def instance(self, layers=None, path="hero.fo3d"):
        return Instance(self.context, self.model(path), layers)

    def crowd(self, count, layers=None, path="hero.fo3d"):
        return Crowd(self.context, self.model(path), count, layers)


def at(attachment, joint):
    """Where a joint is."""
    return attachment.joint(joint)[:3, 3]


def close(actual, expected, tolerance=1e-4):
    np.testing.assert_allclose(actual, expected, atol=tolerance, rtol=0)
