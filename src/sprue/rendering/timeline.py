"""Instances as they play on from one moment, which can be gone through more than once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from sprue.kernels.clock import FROZEN, ONCE
from sprue.rendering.capture import Mesh, capture

if TYPE_CHECKING:
    from sprue.runtime import Instance
    from sprue.runtime.attachment import Attachment


class Timeline:
    """It starts now, and takes in all that is joined to the instances. Only one moment is held at a time."""

    def __init__(self, instances: Sequence["Instance"]) -> None:
        self._tops = instances
        self._drawn = [other for instance in instances for other in instance.walk()]
        parts = [part for instance in self._drawn for part in instance.parts]
        self._start = [(part.mixer, part.mixer.state.copy()) for part in parts]
        moving = [part for part in parts if _is_moving(part)]
        leading = [part for part in moving if part.parent is None] or moving
        self.seconds = max((part.duration / part.rate for part in leading), default=0.0)
        """How long its longest clip takes, or 0. Attachments count only if nothing else moves."""
        once = [part for part in moving if part.mixer.state["flags"][0] & ONCE]
        self.loops = not any(part.duration / part.rate == self.seconds for part in once)
        """Whether it ends as it starts."""
        ends = [(part.duration, part.rate) for part in once]
        ends += [(float(part.mixer.state["fade"][0]), part.rate) for part in parts if part.rate > 0]
        self.settled = max((length / rate for length, rate in ends), default=0.0)
        """When all cross-fades, and all clips that play once, have ended."""

    def moments(self, times: Iterable[float]) -> Iterator[list[Mesh]]:
        """What shows so many seconds after the start. The instances are left as they were found."""
        for time in times:
            try:
                self._update(time)
                meshes = capture(self._drawn)
            finally:
                for rows, state in self._start:
                    rows.state[:] = state
                self._update(0.0)
            yield meshes

    def _update(self, seconds: float) -> None:
        for instance in self._tops:
            instance.update(seconds)


def _is_moving(attachment: "Attachment") -> bool:
    return attachment.duration > 0 and attachment.rate > 0 and not attachment.mixer.state["flags"][0] & FROZEN
