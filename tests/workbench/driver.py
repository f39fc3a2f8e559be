"""Starts `sprue workbench`, and drives it in Chromium. The benchmark uses this too."""

import io
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
from PIL import Image, ImageColor
from playwright.sync_api import expect, sync_playwright

CHROMIUM_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
"""The headless shell comes first, since it opens a page in a fraction of the time."""
PATIENCE = 240
"""Seconds. The first page of a run may have to wait for the kernels to compile."""

expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def serving(root, *options):
    """The command, on a free port. Once it has ended, `errors` is what it wrote to stderr."""
    command = [sys.executable, "-m", "sprue", "workbench", root, "--port", "0", "--no-browser", *options]
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        found = next(filter(None, (re.search(r"http://\S+/", line) for line in process.stdout)), None)
        server = SimpleNamespace(address=found and found[0], process=process, errors="")
        try:
            assert found, errors.seek(0) or errors.read()
            yield server
        finally:
            process.terminate()
            process.wait()
            errors.seek(0)
            server.errors = errors.read()


@contextmanager
def chromium(program):
    with sync_playwright() as playwright:
        # Only WebGL needs the emulated GPU. Compositing the page on it too takes half as long again.
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


class Tab:
    """A page. Each method that acts returns once the answer is drawn."""

    def __init__(self, browser, address, size=(1000, 680)):
        self.address = address
        self.page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        self.page.set_default_timeout(PATIENCE * 1000)
        self.complaints = []
        self.page.on("console", self._hear)
        self.page.on("pageerror", self.complaints.append)
        self.page.on("request", lambda request: self._vet(request.url))
        self.page.on("websocket", lambda socket: self._vet(socket.url.replace("ws", "http", 1)))
        self.panel = self.page.get_by_role("tabpanel")
        self.dialog = self.page.get_by_role("dialog")

    def go(self, query):
        self.page.goto(f"{self.address}?{query}")
        return self.settle()

    def settle(self):
        self.page.wait_for_function(
            "document.querySelector('.workbench') && !document.querySelector('[aria-busy=true]')"
        )
        return self

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=isinstance(name, str)).click()
        self.settle()

    def switch_to(self, name):
        self.page.get_by_role("tab", name=name).click()
        self.settle()

    def field(self, label, within=None):
        return (
            (within or self.page)
            .get_by_label(label, exact=True)
            .and_(self.page.locator("input, select, output"))
        )

    def choose(self, label, option, within=None):
        self.field(label, within).select_option(label=option)
        self.settle()

    def type(self, label, text, within=None):
        self.field(label, within).fill(text)
        self.field(label, within).blur()
        self.settle()

    def picture(self):
        """(H, W, 3): the canvases, without the controls that float over them."""
        self.settle()
        hidden = ".floating, .caption, .notice { visibility: hidden }"
        shot = self.page.screenshot(clip=self._canvas(), style=hidden)
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)

    def picture_when(self, condition):
        """The first picture that meets a condition."""
        deadline = time.monotonic() + PATIENCE
        while not condition(picture := self.picture()):
            assert time.monotonic() < deadline, "the picture never came"
        return picture

    def click(self, pixel):
        self.page.mouse.click(*self._on_page(pixel))
        self.settle()

    def drag(self, start, end):
        self.page.mouse.move(*self._on_page(start))
        self.page.mouse.down()
        self.page.mouse.move(*self._on_page(end), steps=2)
        self.page.mouse.up()
        self.settle()

    def _canvas(self):
        return self.page.locator(".canvases").bounding_box()

    def _on_page(self, pixel):
        canvas = self._canvas()
        return canvas["x"] + float(pixel[0]), canvas["y"] + float(pixel[1])

    def _hear(self, message):
        if message.type == "error":
            self.complaints.append(message.text)

    def _vet(self, url):
        if not url.removeprefix("blob:").startswith((self.address, "data:")):
            self.complaints.append(f"a request for {url}")


def changed(one, other):
    """(n, 2): the x and y of the pixels that differ plainly."""
    return np.argwhere(np.abs(one - other).max(-1) > 24)[:, ::-1]


def coloured(picture, colour):
    """(n, 2): the x and y of the pixels of about this colour."""
    return np.argwhere(np.abs(picture - ImageColor.getrgb(colour)).max(-1) < 20)[:, ::-1]
