"""A window that shows a `Show`, with orbit controls and a frame rate."""

import math
import time
import warnings
from dataclasses import replace
from typing import Any, NamedTuple

from sprue.core.errors import SprueError
from sprue.core.extras import GLFW
from sprue.core.wording import counted
from sprue.gpu.device import Gpu
from sprue.gpu.show import Show

_LEFT_BUTTON = 1
_LONGEST_STEP = 0.25
"""A pause of the program, as while a shader compiles, does not let more seconds than this pass."""
_COUNTING = 0.5
"""The frame rate is taken over this many seconds."""


class ViewReport(NamedTuple):
    """What a window has drawn."""

    frames: int
    seconds: float
    """From the end of its first frame to the end of its last."""
    device: str

    @property
    def frame_rate(self) -> float:
        """Frames a second, without the first frame, in which shaders are compiled."""
        return (self.frames - 1) / self.seconds if self.seconds else 0.0

    def __str__(self) -> str:
        return f"Drew {counted(self.frames, 'frame')} at {self.frame_rate:.3g} a second on {self.device}"


class Window:
    """Draws on a `rendercanvas` canvas, and takes its events."""

    def __init__(self, canvas: Any, gpu: Gpu, show: Show, title: str, seconds: float = math.inf) -> None:
        """The canvas is closed after so many `seconds`."""
        self._canvas, self._show, self._title, self._seconds = canvas, show, title, seconds
        self._context, self._first_orbit = canvas.get_wgpu_context(), replace(show.orbit)
        colours = self._context.get_preferred_format(gpu.device.adapter)
        self._context.configure(device=gpu.device, format=colours.removesuffix("-srgb"))  # the shaders encode
        self.report, self.failure = ViewReport(0, 0.0, gpu.name), list[BaseException]()
        self.is_paused = False
        self._pointer: tuple[float, float] | None = None
        self._start = self._last = 0.0
        self._counted = self.report
        canvas.add_event_handler(self._on_pointer, "pointer_down", "pointer_move", "pointer_up")
        canvas.add_event_handler(self._on_wheel, "wheel")
        canvas.add_event_handler(self._on_key, "key_down")
        canvas.request_draw(self._draw)

    def _draw(self) -> None:
        """Draw a frame. The canvas would only log an error and go on, so that is kept for the caller."""
        try:
            now = time.perf_counter()
            self._show.update(
                0.0 if self.is_paused or not self.report.frames else min(now - self._last, _LONGEST_STEP)
            )
            self._show.draw(self._context.get_current_texture())
        except BaseException as error:
            self.failure.append(error)
            self._canvas.close()
            return
        self._last, self._start = now, self._start or time.perf_counter()
        self.report = self.report._replace(
            frames=self.report.frames + 1, seconds=time.perf_counter() - self._start
        )
        if (span := self.report.seconds - self._counted.seconds) >= _COUNTING:
            rate, self._counted = (self.report.frames - max(self._counted.frames, 1)) / span, self.report
            seen = f"{self._show.seen:,} in view, {counted(self._show.triangle_count, 'triangle')}"
            self._canvas.set_title(f"{self._title}: {rate:.3g} frames a second, {seen}")
        if self.report.seconds >= self._seconds:
            self._canvas.close()

    def _on_pointer(self, event: dict[str, Any]) -> None:
        before, self._pointer = self._pointer, (event["x"], event["y"]) if event["buttons"] else None
        if before and self._pointer and event["event_type"] == "pointer_move":
            across, down = self._pointer[0] - before[0], self._pointer[1] - before[1]
            if _LEFT_BUTTON in event["buttons"] and "Shift" not in event["modifiers"]:
                self._show.orbit.turn(across, down)
            else:
                self._show.orbit.slide(across, down, self._canvas.get_logical_size()[1])

    def _on_wheel(self, event: dict[str, Any]) -> None:
        self._show.orbit.zoom(event["dy"])

    def _on_key(self, event: dict[str, Any]) -> None:
        if event["key"] == "Escape":
            self._canvas.close()
        elif event["key"] == " ":
            self.is_paused = not self.is_paused
        elif event["key"].lower() == "r":
            self._show.orbit = replace(self._first_orbit)


def run_window(gpu: Gpu, show: Show, title: str, size: tuple[int, int], seconds: float) -> ViewReport:
    """Open a window on the desktop, and return when it is closed."""
    glfw = GLFW.load("a window")
    with warnings.catch_warnings(action="error", category=glfw.GLFWError):
        try:
            glfw.init()
        except glfw.GLFWError as error:
            hint = "run it on a desktop, or draw a picture with `sprue render`"
            raise SprueError("no window can be opened, since no display was found", hint) from error
    from rendercanvas.glfw import RenderCanvas, loop

    canvas = RenderCanvas(size=size, title=title, update_mode="fastest", vsync=True)
    with gpu.guarded():
        window = Window(canvas, gpu, show, title, seconds)
    loop.run()
    if window.failure:
        raise window.failure[0]
    return window.report
