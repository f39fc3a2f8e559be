"""Default playback: start many copies of a model on a sensible clip, out of step, the same in every run.

These functions keep nothing, log nothing and read no file. They change only what they are handed.
"""

import copy
import operator
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, TypeVar

from sprue.core.errors import SprueError

if TYPE_CHECKING:
    from sprue.model import Model

PHASE_BUCKETS = 1000

_INDEX_STRIDE = 703
"""The step from one index to the next. It shares no factor with 1,000, so indices fill every bucket."""
_KEY = str.maketrans(string.ascii_uppercase + "\\", string.ascii_lowercase + "/")
_ORDINARY = ("Stand", "Walk", "Run")
_FISH = ("Swim", "SwimIdle", "Stand", "Walk")
_BIRD = ("Fly", "FlyStand", "Hover", "Stand", "Walk")
_SHARED_FIELDS = ("mesh", "bones", "surfaces", "tracks", "length")


class Player(Protocol):
    """Plays clips by name."""

    @property
    def clip_names(self) -> Iterable[str]: ...

    @property
    def duration(self) -> float:
        """The seconds of the clip that is playing."""

    def loop_clips(self) -> None:
        """Make every clip loop."""

    def play_clip(self, name: str, /) -> object: ...

    def seek(self, seconds: float, /) -> object: ...


class Animator(Protocol):
    """Animates a mesh by its own means. It may also have `prepare_runtime()` and `runtime_state()`."""

    mesh: Any
    bones: Any
    surfaces: Any
    tracks: Any
    length: Any

    def set_phase(self, phase: float, /) -> object: ...


class _ModelField:
    """One of the five fields that playback copies between animators. Instances of one model share them."""

    def __init__(self, read: Callable[["Model"], Any]) -> None:
        self._read = read

    def __get__(self, instance: Any, owner: type) -> Any:
        return self if instance is None else self._read(instance.model)

    def __set__(self, instance: Any, value: Any) -> None:
        if value != self._read(instance.model):
            raise SprueError(f"an instance of {instance.model.path} cannot take the data of another model")


class AnimatorFields:
    """The mixin that lets an `Instance` serve as a `Player` and as an `Animator`."""

    mesh = _ModelField(lambda model: model.mesh)
    bones = _ModelField(lambda model: model.rig)
    surfaces = _ModelField(lambda model: model.mesh.drawables)
    tracks = _ModelField(lambda model: model.clips)
    length = _ModelField(lambda model: max((clip.duration for clip in model.clips), default=0.0))

    def loop_clips(self) -> None:
        """Do nothing, since every clip loops unless a request says `once`."""

    def runtime_state(self: Any) -> dict[str, Any]:
        """Return a summary for diagnostics."""
        counts = {
            "mesh": self.model.definition.mesh,
            "bones": len(self.bones),
            "surfaces": len(self.surfaces),
        }
        return counts | {"clip": self.clip, "length": self.duration, "time": self.time}


A = TypeVar("A")


def phase_for_instance(path: str, index: SupportsIndex) -> float:
    """Where in its clip copy number `index` of a model starts: one of 1,000 steps in [0, 1)."""
    try:
        number = operator.index(index)
    except TypeError:
        raise SprueError(f"the index must be a whole number, not {index!r}") from None
    return (_hash(_key(path)) + _INDEX_STRIDE * number) % PHASE_BUCKETS / PHASE_BUCKETS


def choose_default_animation(player: Player | Iterable[str] | None, path: str) -> str:
    """The clip that suits a model, from a player's or from a list of names; "" if there is none."""
    key = _key(path)
    wanted = _FISH if "fish" in key else _BIRD if "bird" in key else _ORDINARY
    names = _clip_names(player)
    for name in wanted:
        if name in names:
            return name
    folded = [name.lower() for name in names]
    for part in map(str.lower, wanted):
        for name, lower in zip(names, folded, strict=True):
            if part in lower:
                return name
    return names[0] if names else ""


def native_animators_in_subtree(root: object, script: type[A] | None) -> list[A]:
    """The nodes whose type is exactly `script`, depth first from `root` itself through `children`."""
    found: list[A] = []
    pending, seen = [] if root is None or script is None else [root], {}
    while pending:
        node = pending.pop()
        if id(node) not in seen:
            seen[id(node)] = node
            if type(node) is script:
                found.append(node)
            pending += reversed([*getattr(node, "children", ())])
    return found


def copy_native_animator_data(
    source_root: object, target_root: object, script: type[Animator] | None
) -> None:
    """Share five fields of each animator with its counterpart, for as many pairs as both trees have."""
    sources, targets = (native_animators_in_subtree(root, script) for root in (source_root, target_root))
    for source, target in zip(sources, targets, strict=False):
        for field in _SHARED_FIELDS:
            setattr(target, field, getattr(source, field))


def start_instance_playback(
    root: object,
    path: str,
    index: SupportsIndex,
    script: type[Animator] | None = None,
    players: Iterable[Player | None] | None = None,
    collect_diagnostics: bool = False,
) -> list[dict[str, Any]]:
    """Start the animators under `root` and the `players` at the instance's phase.

    With `collect_diagnostics`, gives a deep copy of each animator's state.
    """
    phase = phase_for_instance(path, index)
    states = []
    for animator in native_animators_in_subtree(root, script):
        if prepare := getattr(animator, "prepare_runtime", None):
            prepare()
        animator.set_phase(phase)
        if collect_diagnostics:
            states.append(copy.deepcopy(dict(_state(animator))))
    for player in players or ():
        if player is not None and (name := choose_default_animation(player, path)):
            player.loop_clips()
            player.play_clip(name)
            if player.duration > 0:
                player.seek(phase * player.duration)
    return states


def _state(animator: Animator) -> Mapping[str, Any]:
    if report := getattr(animator, "runtime_state", None):
        return dict(report())
    return {field: getattr(animator, field) for field in _SHARED_FIELDS}


def _clip_names(player: Any) -> Sequence[str]:
    """The clip names of a player or a list, in order of code point."""
    names = () if player is None else getattr(player, "clip_names", player)
    listed = [*names] if isinstance(names, Iterable) and not isinstance(names, str) else [None]
    if not all(isinstance(name, str) for name in listed):
        raise SprueError(f"{player!r:.80} is neither a player nor a list of clip names")
    return sorted(filter(None, listed))


def _key(path: str) -> str:
    if not isinstance(path, str):
        raise SprueError(f"the path must be a string, not {path!r}")
    return path.translate(_KEY)


def _hash(text: str) -> int:
    """Godot's string hash: djb2 over code points, up to the first zero."""
    value = 5381
    for code in map(ord, text.partition("\0")[0]):
        value = (value * 33 + code) & 0xFFFFFFFF
    return value
