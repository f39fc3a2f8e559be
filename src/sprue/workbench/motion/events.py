"""The events of the clip on the timeline, and the actions that place them."""

from collections.abc import Iterator
from typing import Any

from sprue.core.errors import SprueError
from sprue.runtime import Instance
from sprue.workbench.actions import action
from sprue.workbench.edits import Edits
from sprue.workbench.mix import BLEND, Share
from sprue.workbench.motion.opened import clip_lines, numbered
from sprue.workbench.viewer import Viewer


class Events:
    """Edits `Event` lines. A *position* is a part of the timeline: the phase, unless the clip is reversed."""

    def __init__(self, viewer: Viewer, edits: Edits) -> None:
        self._viewer, self._edits = viewer, edits

    @action
    def add(self, name: str, position: Share) -> None:
        if reason := self._why_not():
            raise SprueError(f"no event can be added: {reason}")
        clip = self._timed().clip or ""
        self._edits.apply(
            f"Add the event {name}", clip_lines(self._viewer).add_event(clip, name, self._mirrored(position))
        )

    @action
    def move(self, number: int, position: Share) -> None:
        lines = clip_lines(self._viewer)
        event = numbered(lines.events, number)
        files = lines.move_event(event, self._mirrored(position))
        self._edits.apply(f"Move the event {event.arguments[1].text}", files)

    @action
    def rename(self, number: int, name: str) -> None:
        lines = clip_lines(self._viewer)
        event = numbered(lines.events, number)
        self._edits.apply(f"Rename the event {event.arguments[1].text}", lines.rename_event(event, name))

    @action
    def delete(self, number: int) -> None:
        lines = clip_lines(self._viewer)
        event = numbered(lines.events, number)
        self._edits.apply(f"Delete the event {event.arguments[1].text}", lines.remove([event]))

    def panel(self) -> dict[str, Any]:
        """Return the markers of the clip on the timeline, and why none can be added if that is so."""
        preview = self._viewer.preview
        markers = [*self._markers(preview.timed)] if preview and not self._is_mixed else []
        names = preview.timed.event_names if preview else ()
        return {"markers": markers, "names": names, "why_not": self._why_not()}

    def _markers(self, timed: Instance) -> Iterator[dict[str, Any]]:
        """Yield the clip's events. One without a `number` has no line that can be edited from here."""
        if timed.clip is None or not timed.model.events:
            return
        model, clip = timed.model, timed.model.clip_named(timed.clip)
        if not self._viewer.has_description:
            for position, name in model.events_in(clip, reverse=self._is_reversed):
                yield {"number": None, "name": name, "position": position, "place": model.path, "locked": ""}
            return
        for number, event in enumerate(clip_lines(self._viewer).events):
            own, name, phase = event.values
            if model.find_clip(own.text) == clip:
                replaced = [word.written for word in event.arguments[1:] if word.replaced]
                yield {
                    "number": number,
                    "name": name.text,
                    "position": self._mirrored(phase),
                    "place": event.source.in_full,
                    "locked": " and ".join(replaced),
                }

    def _why_not(self) -> str:
        if not self._viewer.has_description:
            return "events are written into a description, and none is open"
        if self._is_mixed:
            return "an event belongs to one clip, and the Mix tab plays several"
        preview = self._viewer.preview
        return "" if preview and preview.timed.clip else "no clip plays"

    @property
    def _is_mixed(self) -> bool:
        preview = self._viewer.preview
        return bool(preview and (preview.player.has_track or BLEND in preview.player.calls))

    @property
    def _is_reversed(self) -> bool:
        timed = self._timed()
        pair = timed.request and timed.request.pair
        return bool(pair and (anim := timed.model.lookup(pair)) and anim.reversed)

    def _mirrored(self, share: float) -> float:
        """Turn a phase into a position, or a position into a phase."""
        return 1 - share if self._is_reversed else share

    def _timed(self) -> Instance:
        if self._viewer.preview is None:
            raise SprueError("no clip plays")
        return self._viewer.preview.timed
