"""Parsing text in memory, and random descriptions."""

from hypothesis import strategies as st

from sprue.core.settings import Settings
from sprue.core.tree import MemoryTree
from sprue.fo3d import DIRECTIVES, Parser, format_float, link_fields


def tree_of(text, files=None, path="x.fo3d"):
    contents = {path: text, **(files or {})}
    return MemoryTree({k: v.encode() if isinstance(v, str) else v for k, v in contents.items()})


def parse(text, files=None, dialect="standard", path="x.fo3d"):
    return Parser(tree_of(text, files, path), Settings(dialect=dialect)).parse(path)


def faults(description):
    return [code for code, _ in description.faults]


def meaning(description):
    """All that a description says, without where it says it."""
    return {
        "model": description.model and description.model.text,
        "links": [
            (
                (link.kind, link.layer, link.value, link.child, link_fields(link)),
                [item.layer for item in link.disabled_layers],
                [item.mesh for item in link.disabled_meshes],
                [(item.mesh, item.slot, item.name) for item in link.overrides],
                [(cut.file, cut.layers, cut.shapes, cut.bone1, cut.unskin_shape) for cut in link.cuts],
            )
            for link in (description.default, *description.links)
        ],
        "anims": [(a.pair, a.file and a.file.text, a.clip.text, a.reversed) for a in description.anims],
        "speeds": {pair: speed.value for pair, speed in description.speeds.items()},
        "flags": description.flags,
        "faults": faults(description),
    }


numbers = st.floats(-1000, 1000, width=32, allow_subnormal=False)
_NODES = ["Head", "Hand", "Brim", "Ball", "Рука"]
_BY_NAME = {
    "path": ["body.obj", "hat.obj", "coat.obj", "volumes.obj", "cap.fo3d", "ghost.obj"],
    "file": ["skin.png", "fx/glow.fofx", "fx/smoke.spk", "Parent", "Parent_Head", "ModelFile", "hat.obj"],
    "clip": ["Base", "~Idle"],
    "bone1": ["-", "Head"],
    "bone2": ["-", "Hand"],
    "unskin-shape": ["-", "~Seam"],
}
_BY_KIND = {
    "word": st.sampled_from([*_NODES, "All"]),
    "int": st.sampled_from(["0", "1", "1", "-2", "true", "CritterActionAnim::Run"]),
    "float": numbers.map(format_float),
    "fraction": st.sampled_from(["0", "0.5", "1"]),
    "phase": st.sampled_from(["0", "0.5", "1"]),
    "weight": st.sampled_from(["0", "-0.5", "2"]),
    "layer": st.sampled_from(["0", "1", "0x2"]),
    "slot": st.sampled_from(["0", "7"]),
    "state": st.sampled_from(["0", "CritterStateAnim::Unarmed"]),
    "action": st.sampled_from(["1", "CritterActionAnim::Walk"]),
    "list": st.sampled_from(["All", "Head-Hand", "Ball", "-"]),
    "layers": st.sampled_from(["1", "0-2"]),
    "cut": st.sampled_from(["All", "0-1"]),
}


def _statements(name):
    arguments = (
        st.sampled_from(_BY_NAME[argument]) if argument in _BY_NAME else _BY_KIND[kind]
        for argument, kind in DIRECTIVES[name].arguments
    )
    return st.tuples(st.just(name), *arguments)


_CURRENT = [name for name, row in DIRECTIVES.items() if not row.successor and name != "Include"]
_STRUCTURE = ["Layer", "Value", "Root", "Attach", "AttachParticles", "Link", "Texture", "Cut", "Mesh"]

statements = st.lists(st.sampled_from(_CURRENT + 4 * _STRUCTURE).flatmap(_statements), max_size=14)
"""Each is the words of a directive whose arguments parse, though they may name nothing."""
