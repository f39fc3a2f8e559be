"""A subject as it would play on from now."""

from collections.abc import Iterator

from sprue.runtime import Crowd
from sprue.runtime.request import Playing
from sprue.scene.capture import Scene, capture
from sprue.scene.subjects import Subject, members_of


class Timeline:
    """Gives the scene at any later time. It works on copies, and so fires no callback."""

    def __init__(self, subject: Subject) -> None:
        self.members = [member.copy() for member in members_of(subject)]
        """Copies of the subject's instances and crowds, as they were at the start."""
        everything = list(self._playing())
        moving = [each for each in everything if each.cycle]
        leading = [each for each in moving if each.leads] or moving
        self.seconds = max((each.cycle for each in leading), default=0.0)
        """How long its longest clip takes, or 0. Attachments count only if nothing else moves."""
        self.loops = not any(each.once and each.cycle == self.seconds for each in moving)
        """Whether it ends as it starts."""
        self.settled = max((max(each.fade, each.cycle * each.once) for each in everything), default=0.0)
        """When all cross-fades, and all clips that play once, have ended."""

    def at(self, seconds: float) -> Scene:
        """Return what shows so many seconds after the start."""
        if not seconds:
            return capture(self.members)
        members = [member.copy() for member in self.members]
        for member in members:
            member.update(seconds)
        return capture(members)

    def _playing(self) -> Iterator[Playing]:
        for member in self.members:
            for each in [member] if isinstance(member, Crowd) else member.walk():
                yield from each.playing()
