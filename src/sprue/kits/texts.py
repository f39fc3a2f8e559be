"""Writes the text of a kit's descriptions and of its `sprue.toml`."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sprue.assets.transforms import ROTATION, SCALE, TRANSLATION, decompose, quaternion_matrix
from sprue.core.config.document import toml_key
from sprue.core.settings import Convert
from sprue.core.tree import suffix
from sprue.core.wildcards import has_wildcards, matching
from sprue.fo3d import format_float
from sprue.fo3d.directives import AXES
from sprue.fo3d.quoting import spelt, spelt_list
from sprue.kits.hanging import Hung
from sprue.kits.numbering import Layers, Numbering
from sprue.kits.wardrobe import Item, Wardrobe
from sprue.model.links import link_angles

UNDER_A_HAT = ("head", "hair")
_MOST_LISTED = 4
"""How many drawables one `DisableMesh` names."""


def description_text(
    wardrobe: Wardrobe, layers: Layers, indices: Mapping[str, int], meshes: Sequence[str]
) -> str:
    """Return the description of a body. `meshes` are all the kit's files that a wildcard might match."""
    lines = ["# Written by `sprue init`, and yours to edit. sprue.toml names the layers and their values."]
    lines += [f"Model {spelt(wardrobe.body.path)}"]
    if own := [item.name for values in layers.values() for v in values for item in v.items if not item.path]:
        lines += [
            "",
            "# The file shows all its gear at once. It is hidden here, and the layers bring it back.",
        ]
        lines += (
            f"DisableMesh {spelt_list(own[at : at + _MOST_LISTED])}"
            for at in range(0, len(own), _MOST_LISTED)
        )
    if wardrobe.clip_files:
        lines += ["", "# Each clip of these files plays by its name, retargeted to this body."]
        lines += (
            f"Clips {spelt(path)}" for path in _with_wildcards([f.path for f in wardrobe.clip_files], meshes)
        )
    under_hats = [indices[under] for under in UNDER_A_HAT if under in layers and "hat" in layers]
    if any(item.path and not item.hung for item in wardrobe.items):
        more = "".join(f" A hat also hides what it covers on layer {index}." for index in under_hats[-1:])
        lines += ["", f"# `Cover 0` hides the skin under a garment.{more}"]
    for layer, values in layers.items():
        covered = [0, *under_hats] if layer == "hat" else [0]
        lines += ["", f"Layer {indices[layer]}  # {layer}"]
        for name, number, items in values:
            first, *others = (_link(item, covered) for item in items)
            lines += [f"Value {number} {first}  # {name}", *(f"        {other}" for other in others)]
    return "\n".join(lines) + "\n"


def settings_text(numbering: Numbering, convert: Convert, *, lacks_color_maps: bool) -> str:
    """Return a kit's `sprue.toml`."""
    lines = ["# Written by `sprue init`, and yours to edit. This file marks the root of the project."]
    if convert.metres or convert.y_up:
        lines += [
            "",
            "# The kit's files differ in their units or axes. This converts them as they are read.",
            "[convert]",
        ]
        lines += (f"{key} = true" for key in ("metres", "y_up") if getattr(convert, key))
    if lacks_color_maps:
        lines += ["", "# A body names a colour map that the kit lacks. Once it is there, delete this table."]
        lines += ["[rules]", 'model-texture-missing = "warning"']
    if numbering.indices:
        lines += ["", "# Names for the numbers of the descriptions' Layer and Value lines.", "[layers]"]
    long = []
    for layer, index in numbering.indices.items():
        values = [f"{toml_key(name)} = {number}" for name, number in numbering.values[layer].items()]
        if len(line := f"{layer} = {{ index = {index}, values = {{ {', '.join(values)} }} }}") <= 100:
            lines.append(line)
        else:
            long += ["", f"[layers.{layer}]", f"index = {index}", *(f"values.{value}" for value in values)]
    return "\n".join([*lines, *long]) + "\n"


def _link(item: Item, covered: list[int]) -> str:
    if not item.path:
        return f"Root EnableMesh {spelt_list([item.name])}"
    words = [*placement_words(item.hung)] if item.hung else []
    if not item.hung or len(covered) > 1:
        words.append(f"Cover {'-'.join(map(str, covered[bool(item.hung) :]))}")
    return " ".join([f"Attach {spelt(item.path)}", *words])


def placement_words(hung: Hung) -> Iterator[str]:
    """Yield the words that put a prop on its bone, without those that change nothing."""
    trs = decompose(hung.matrix)
    moves, scale = trs[TRANSLATION] * (1, 1, -1), float(trs[SCALE].mean())
    yield f"Link {spelt(hung.bone)}"
    for axis, move in zip(AXES, moves.tolist(), strict=True):
        if abs(move) > 1e-3 * abs(scale):
            yield f"Move{axis} {format_float(float(f'{move:.3g}'))}"
    for axis, angle in zip(
        AXES, link_angles(quaternion_matrix(trs[ROTATION]), np.zeros(3)).round(), strict=True
    ):
        if angle:
            yield f"Rot{axis} {format_float(angle)}"
    if abs(scale - 1) > 1e-3:
        yield f"Scale {format_float(float(f'{scale:.4g}'))}"


def _with_wildcards(paths: list[str], meshes: Sequence[str]) -> Iterator[str]:
    """Yield paths, with one wildcard for those that are all the files of their kind in a folder."""
    patterns: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        patterns[posixpath.join(posixpath.dirname(path), f"*{suffix(path)}")].append(path)
    for pattern, own in patterns.items():
        is_whole = (
            len(own) > 1
            and not has_wildcards(posixpath.dirname(pattern))
            and matching(pattern, meshes) == own
        )
        yield from [pattern] if is_whole else own
