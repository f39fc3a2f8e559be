"""A ship kit of one-triangle `.x` files, whose poses can be worked out by hand."""

import logging

import numpy as np

import sprue
from sprue.entities.audit import lua_diagnostics
from tests.support import write_tree

TRIANGLE = "Mesh { 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;; }"


def frame(name, x=0, y=0, *contents):
    matrix = f"FrameTransformMatrix {{ 1,0,0,0, 0,1,0,0, 0,0,1,0, {x},{y},0,1;; }}"
    return f"Frame {name} {{ {matrix} {' '.join(contents)} }}\n"


def slide(clip, bone, *heights):
    """A clip of one second that takes a bone through evenly spaced heights."""
    ticks = np.linspace(0, 100, len(heights)).astype(int)
    keys = ", ".join(f"{tick};3;0,{height},0;;" for tick, height in zip(ticks, heights, strict=True))
    animation = f"Animation {{ {{ {bone} }} AnimationKey {{ 2; {len(heights)}; {keys}; }} }}"
    return f"AnimationSet {clip} {{ {animation} }}\n"


def x_file(*objects):
    return "xof 0303txt 0032\nAnimTicksPerSecond { 100; }\n" + "".join(objects)


GUN = frame("Base", 0, 0, frame("Barrel", 0, 1, TRIANGLE, frame("Muzzle", 1, 0)))
BAYS = frame("Bay1", 10), frame("Bay2", 20), frame("Bay3", 30)
MESHES = {
    "hull.x": x_file(frame("Hull", 0, 0, TRIANGLE, frame("Mount1", 0, 5), *BAYS)),
    "pod.x": x_file(frame("Pod", 0, 0, TRIANGLE, frame("Hook", 0, -2))),
    "turret.x": x_file(
        GUN, slide("Deploy", "Barrel", 1, 3), slide("Stow", "Barrel", 3, 1), slide("Bob", "Barrel", 1, 2, 1)
    ),
    "turret_hull.x": x_file(GUN, slide("Deploy", "Barrel", 1, 50)),
    "heavy_a.x": x_file(GUN),
    "heavy_b.x": x_file(GUN),
    "stump.x": x_file(frame("Base", 0, 0, TRIANGLE)),
}

TURRETS = """\
Model "turret" { mesh = "turret.x", collision = "turret_hull.x",
  data = { traverse_speed = 40.0, armour = 10.0, muzzle = Vector(0, 0.2, 1) },
  functions = { deploy = function(self, on) self:play(on == 1 and "Deploy" or "Stow") end } }
Model "heavy_turret" { parent = "turret", mesh = { "heavy_a.x", "heavy_b.x" }, data = { armour = 30.0 } }
"""
FREIGHTER = """\
Object "freighter" { forked_from = "shuttle",
  parts = { { "hull" }, { "heavy_turret", name = "gun", at = "hull.Mount1" },
            { "pod", name = "pod1", at = "hull.Bay1" }, { "pod", name = "pod2", at = "hull.Bay2" } },
  data = { cargo_capacity = Sum(), armour = Average(), label = "Freighter", alert = 0 },
  on_spawn = function(entity)
    entity:watch("alert", function(value) entity:part("gun"):deploy(value) end)
  end }
"""
HULLS = """\
Model "hull" { mesh = "hull.x", data = { armour = 50.0 } }
Model "pod" { mesh = "pod.x", data = { cargo_capacity = 25 } }
"""
KIT = MESHES | {"turrets.lua": TURRETS, "freighter.lua": FREIGHTER, "hulls.lua": HULLS}


def open_kit(root, lua="", **files):
    """The kit, with `lua` as its file `test.lua`. In the names of other files, `_` stands for the dot."""
    more = {name.replace("_", "."): content for name, content in files.items()}
    return sprue.open(write_tree(root, KIT | {"test.lua": lua} | more))


def faults(library):
    """The code, file and line of each diagnostic."""
    return [(d.code, d.source.file, d.source.line) for d in lua_diagnostics(library.resources)]


def place(part, joint):
    """Where a joint is, rounded."""
    return tuple(np.round(part.instance.joint(joint)[:3, 3].astype(float), 4).tolist())


def poses(entity):
    """Every joint matrix of every part and of all that it wears, as one array."""
    return np.concatenate([a.matrices for part in entity.parts.values() for a in part.instance.parts])


def warnings(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno == logging.WARNING]
