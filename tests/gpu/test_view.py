"""`sprue view`: what it draws, on a canvas with no screen, and its window on a virtual display."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest

import sprue
from sprue.api.view import staged
from sprue.gpu.device import default_gpu
from sprue.gpu.show import Show
from sprue.gpu.window import Window
from tests.rendering.scenes import extent
from tests.support import program, run_sprue, write_tree
from tests.workbench.squares import glb, material, square


class Screen:
    def __init__(self, subject, count=1):
        from rendercanvas.offscreen import RenderCanvas

        self.canvas, self.show = RenderCanvas(size=(200, 160)), Show(default_gpu(), staged(subject, count))
        self.window = Window(self.canvas, default_gpu(), self.show, "title")

    def send(self, kind, **fields):
        self.canvas.submit_event({"event_type": kind, "modifiers": (), **fields})
        self.canvas._process_events()  # a loop would do this

    def drag(self, across, down, button):
        for kind, x, y in ("pointer_down", 0, 0), ("pointer_move", across, down):
            self.send(kind, x=x, y=y, button=button, buttons=(button,), ntouches=0, touches={})
        self.send("pointer_up", x=across, y=down, button=button, buttons=())

    def pixels(self):
        pixels = np.array(self.canvas.draw())
        assert self.window.failure == []
        return pixels

    def red(self):
        """The left, top, right and bottom of what is pure red."""
        return np.array(extent((self.pixels()[..., :3] == (255, 0, 0)).all(2)))


@pytest.fixture
def card(tmp_path):
    data = glb(square(material(color=(1.0, 0, 0, 1), unlit=True, double_sided=True)))
    return sprue.open(write_tree(tmp_path, {"a.glb": data})).instance("a.glb")


def test_the_mouse_turns_slides_and_zooms_and_r_resets(card):
    screen = Screen(card)
    first = screen.red()
    screen.drag(20, 10, 2)
    assert screen.red() - first == pytest.approx([20, 10, 20, 10], abs=4)
    screen.send("key_down", key="r")
    assert screen.red().tolist() == first.tolist()
    screen.send("wheel", dx=0, dy=np.log(2) / 0.0015, x=0, y=0, buttons=())
    assert np.ptp(screen.red()[1::2]) == pytest.approx(np.ptp(first[1::2]) / 2, rel=0.1)
    screen.send("key_down", key="r")
    screen.drag(100, 0, 1)  # from 30 degrees to 70
    assert np.ptp(screen.red()[::2]) / np.ptp(first[::2]) == pytest.approx(0.342 / 0.866, rel=0.1)


@pytest.mark.parametrize("count", [1, 4])
def test_it_plays_a_copy_until_space_is_pressed(library, count):
    hero = library.instance("hero.fo3d", {"weapon": "sword"})
    hero.play("Unarmed", "Walk", fade=0)
    screen = Screen(hero, count)
    assert not np.array_equal(screen.pixels(), screen.pixels())
    screen.send("key_down", key=" ")
    assert np.array_equal(screen.pixels(), screen.pixels())
    assert screen.show.seen == count and hero.time == 0


def test_entities_are_repeated_and_those_out_of_view_are_not_drawn(library):
    screen = Screen(library.spawn("freighter"), 9)
    screen.pixels()
    assert screen.show.seen == 9
    screen.drag(5000, 0, 2)
    pixels = screen.pixels()
    assert screen.show.seen == screen.show.triangle_count == 0 and (pixels == pixels[0, 0]).all()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"count": 0}, "count"),
        ({"count": 10**9}, "limit"),
        ({"seconds": -1}, "seconds"),
        ({"size": 0}, "size"),
    ],
)
def test_wrong_arguments_are_refused(card, options, said):
    with pytest.raises(sprue.SprueError, match=said):
        sprue.view(card, **options)


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 and Wayland can lack a display")
def test_with_no_display_it_says_what_to_do(demo_root):
    headless = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    result = run_sprue("view", demo_root / "hero.fo3d", "--seconds", 0, env=headless)
    assert result.returncode and "no display" in result.stderr and "sprue render" in result.stderr


def test_a_real_window_shows_its_frame_rate_and_closes_on_escape(demo_root):
    xdotool, view = program("xdotool"), [sys.executable, "-m", "sprue", "view", demo_root / "hero.fo3d"]
    server = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(server, stdout=subprocess.PIPE, text=True) as display:
        options = {"env": os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}"}, "text": True}
        command = [*view, "--count", "4", "--size", "160x120", "--seconds", "200"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as window:
            try:
                search = [xdotool, "search", "--name", "hero.fo3d: .* frames a second, 4 in view"]
                while not (found := subprocess.run(search, capture_output=True, **options).stdout.split()):
                    assert window.poll() is None
                    time.sleep(0.2)
                subprocess.run([xdotool, "windowfocus", found[0], "key", "Escape"], **options)
                assert "a second on" in window.communicate(timeout=60)[0] and window.returncode == 0
            finally:
                window.kill()
                display.terminate()
