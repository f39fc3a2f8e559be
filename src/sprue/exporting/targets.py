"""The names under which each engine keeps a file's clips, and knows which of them loop."""

import re
from collections.abc import Callable, Mapping

from sprue.core.names import Names
from sprue.exporting.clip_facts import LOOP_MARK

_GODOT_STRIPS = re.compile(r"""[.:@/"%,\[$]""")
"""Godot takes these out of a name, but for `$`, with which one of its import hints starts."""
_GODOT_HINT = re.compile(r"(?:loop|cycle|[-_](?:loop|cycle|loop_mode|noimp)[\d\s_]*)$", re.IGNORECASE)
_UNITY_REFUSES = re.compile(r"""[./\\:*?"<>|]""")
"""These cannot be in the name of an Animator's state, or of a clip that is saved as a file."""


def _for_godot(name: str, loops: bool, taken: Names) -> str:
    """Godot loops a clip whose name begins or ends with `loop` or `cycle`. Its editor cuts off a `-loop`."""
    name = _GODOT_STRIPS.sub("_", name)
    if loops:
        return taken.claim(LOOP_MARK.sub("", name) or "clip") + "-loop"
    name = f"_{name}" if name.lower().startswith(("loop", "cycle")) else name
    return taken.claim(f"{name}_once" if _GODOT_HINT.search(name) else name)


def _for_unity(name: str, loops: bool, taken: Names) -> str:
    """glTFast loops every clip, so there is no mark."""
    return taken.claim(_UNITY_REFUSES.sub("_", name))


def _for_three(name: str, loops: bool, taken: Names) -> str:
    """three.js keeps any name, and gives a clip's extras to the game."""
    return name


TARGETS: dict[str, Callable[[str, bool, Names], str]] = {
    "godot": _for_godot,
    "unity": _for_unity,
    "three": _for_three,
}


def clip_names(loops: Mapping[str, bool], target: str | None) -> dict[str, str]:
    """Return the name in the file of each clip, given whether it loops."""
    taken = Names()
    return {name: TARGETS[target](name, own, taken) if target else name for name, own in loops.items()}
