"""Goes once its callers use `sprue.scene.Timeline`."""

from collections.abc import Iterable, Iterator
from typing import Any

from sprue import scene
from sprue.rendering.capture import Mesh, capture


class Timeline(scene.Timeline):
    def moments(self, times: Iterable[float]) -> Iterator[list[Mesh]]:
        for time in times:
            members: list[Any] = [member.copy() for member in self.members]
            for member in members:
                member.update(time)
            yield capture([other for member in members for other in member.walk()])
