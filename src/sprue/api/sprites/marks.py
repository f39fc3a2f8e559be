"""What a sheet's frames record besides pixels: sockets, events and travel."""

import math
from collections.abc import Iterator

import numpy as np

from sprue.api.sprites.playback import Playback
from sprue.core.arrays import Doubles
from sprue.rendering.sheets.document import Marks, Point, Socket, Travel
from sprue.rendering.sheets.style import Style
from sprue.rendering.sheets.turntable import centre_of, views_of
from sprue.runtime import Attachment, Instance


def joint_owners(top: Instance) -> dict[str, Attachment]:
    """Return the part that each joint name belongs to. The model comes before what it wears."""
    parts = (part for joined in top.walk() for part in joined.parts)
    return {name: part for part in reversed(list(parts)) for name in part.joint_names if name}


class Recorder:
    """Notes each frame of a playback as it is posed, and then gives the marks of every direction."""

    def __init__(self, playback: Playback, style: Style) -> None:
        self._playback, self._style = playback, style
        owners = joint_owners(playback.top) if style.sockets else {}
        self._owners = {name: owners[name] for name in style.sockets if name in owners}
        self._joints: list[list[Doubles]] = []
        self._places: list[Doubles] = []

    def note(self) -> None:
        """Note the frame that is posed now."""
        self._joints.append([part.joint(name).astype(float) for name, part in self._owners.items()])
        self._places.append(self._playback.place)

    def finish(self) -> Travel | None:
        """Play to the end, and return the whole travel if the animation is drawn in place."""
        if not self._style.in_place:
            return None
        self._playback.advance(self._playback.seconds)
        self._places.append(self._playback.place)
        return Travel(*_rounded(self._playback.place, 5))

    def marks(self, origin: tuple[int, int]) -> Iterator[Marks]:
        """Yield the marks of each frame, direction after direction. `origin` is the pivot, in pixels."""
        style, count = self._style, self._playback.count
        nothing = [None] * count
        events = self._playback.events() or nothing
        to_pixels = np.array([[1], [-1], [-1]]) * style.pixels_per_unit
        for view in (
            camera.view[:3] * to_pixels for camera in views_of(style, centre_of(self._playback.top))
        ):
            sockets = (
                [self._sockets(view, joints, origin) for joints in self._joints] if style.sockets else nothing
            )
            steps = np.diff(self._places, axis=0)[:, :3] @ view[:2, :3].T if style.in_place else None
            travels = nothing if steps is None else [Point(*_rounded(step, 3)) for step in steps]
            yield from map(Marks, sockets, events, travels)

    def _sockets(self, view: Doubles, joints: list[Doubles], origin: tuple[int, int]) -> dict[str, Socket]:
        """Return the sockets of one frame, by a (3, 4) matrix to pixels right, down and behind."""
        sockets = {}
        for name, joint in zip(self._owners, joints, strict=True):
            (_, right, _, x), (_, down, _, y), (_, _, _, depth) = (view @ joint).tolist()
            angle = math.degrees(math.atan2(right, -down))
            sockets[name] = Socket(*_rounded(np.array([x + origin[0], y + origin[1], angle, depth]), 2))
        return sockets


def _rounded(numbers: Doubles, digits: int) -> list[float]:
    """Round some numbers. Adding zero turns −0.0 into 0.0."""
    return [round(number, digits) + 0.0 for number in numbers.tolist()]
