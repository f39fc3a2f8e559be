"""What an instance needs to be a player and an animator for `sprue.playback`."""

from collections.abc import Callable
from typing import Any

from sprue.animation.mixer import ONLY_ROW
from sprue.core.arguments import number
from sprue.core.errors import SprueError
from sprue.model import Model
from sprue.runtime.figure import Figure


class _Shared:
    """One of the five fields that playback copies between animators. Instances share them anyway."""

    def __init__(self, read: Callable[[Model], Any]) -> None:
        self._read = read

    def __get__(self, figure: Figure | None, owner: type) -> Any:
        return self if figure is None else self._read(figure.model)

    def __set__(self, figure: Figure, value: Any) -> None:
        if value != self._read(figure.model):
            raise SprueError(f"an instance of {figure.model.path} cannot take the data of another model")


class Animator(Figure):
    """A figure whose clock can be set."""

    mesh = _Shared(lambda model: model.mesh)
    bones = _Shared(lambda model: model.rig)
    surfaces = _Shared(lambda model: model.mesh.drawables)
    tracks = _Shared(lambda model: model.clips)
    length = _Shared(lambda model: max((clip.duration for clip in model.clips), default=0.0))

    @property
    def clip_names(self) -> tuple[str, ...]:
        """What `play_clip` takes."""
        return self.model.clip_names

    def seek(self, seconds: float) -> None:
        """Jump to so many of the clip's own seconds after its start, and end any cross-fade.

        Attachments keep in step, at their own rates.
        """
        seconds = number(seconds, "the time", 0)
        own_rate = self.mixer.authored_rates(ONLY_ROW)
        for attachment in self._worn.values():
            attachment.mixer.seek(ONLY_ROW, seconds * (attachment.mixer.authored_rates(ONLY_ROW) / own_rate))
        self._mark_dirty()

    def set_phase(self, phase: float) -> None:
        """As `seek`, to a part of the clip from 0 to 1."""
        self.seek(number(phase, "phase", 0, 1) * self.duration)

    def loop_clips(self) -> None:
        """Every clip loops already, unless a request says `once`."""

    def runtime_state(self) -> dict[str, Any]:
        """A summary for diagnostics."""
        return {
            "mesh": self.model.definition.mesh,
            "bones": len(self.model.rig),
            "surfaces": len(self.model.mesh.drawables),
            "clip": self.clip,
            "length": self.duration,
            "time": self.time,
        }
