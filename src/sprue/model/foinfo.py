"""`ModelAnimationInfo.foinfo`: the boxes and durations of every description, in the engine's text layout."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from sprue.core.arrays import Doubles
from sprue.model.definition import pairs_reaching
from sprue.model.model import Model
from sprue.model.resources import Bounds

FILE_NAME = "ModelAnimationInfo.foinfo"

_SIDES = [f"{side}{axis}" for side in ("Min", "Max") for axis in "XYZ"]


def section(model: Model, bounds: Bounds) -> str:
    """Return one description's lines, and a blank one. The file has its sections sorted by path."""
    rows: list[tuple[str, Iterable[object]]] = [("BoundsVersion", [2])]
    rows += _box_rows("ModelBounds", [bounds.aggregate])
    rows += _box_rows("ViewBounds", [bounds.view])
    if durations := list(_durations(model)):
        names = ("StateAnimations", "ActionAnimations", "DurationsMs")
        rows += zip(names, zip(*durations, strict=True), strict=True)
    if anims := model.definition.anims:
        rows += [("BoundsStateAnimations", [anim.pair[0] for anim in anims])]
        rows += [("BoundsActionAnimations", [anim.pair[1] for anim in anims])]
        rows += _box_rows("Bounds", [bounds.clip(model.measured_clip(anim)) for anim in anims])
    lines = (f"{name} = {' '.join(map(str, values))}\n" for name, values in rows)
    return f"[{model.path}]\n{''.join(lines)}\n"


def milliseconds(seconds: float, speed: float) -> float:
    """Return how long a clip lasts at a speed, before rounding. The engine holds both as float32."""
    return float(np.float32(seconds)) / float(np.float32(speed)) * 1000


def _durations(model: Model) -> Iterator[tuple[int, int, int]]:
    """Yield every pair that reaches a mapping, with its milliseconds. Halves round up, as in C++."""
    definition = model.definition
    for anim in definition.anims:
        whole = math.floor(milliseconds(model.clips[model.clip_index[anim.clip]].duration, anim.speed) + 0.5)
        for state, action in pairs_reaching(anim.pair, definition.state_aliases, definition.action_aliases):
            yield state, action, whole


def _box_rows(prefix: str, boxes: list[Doubles]) -> list[tuple[str, Iterable[object]]]:
    columns = np.array(boxes, np.float32).reshape(-1, 6).T
    return [(prefix + side, map(_shortest, column)) for side, column in zip(_SIDES, columns, strict=True)]


def _shortest(number: np.float32) -> str:
    """Spell a float32 in the fewest characters that read back the same; plain digits win a tie."""
    number += np.float32(0)  # no negative zero
    plain = np.format_float_positional(number, trim="-")
    return min(plain, np.format_float_scientific(number, trim="-", exp_digits=2), key=len)
