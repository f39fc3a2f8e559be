"""Draws the demo's pictures for the README and the manual: `python docs/images/make.py`."""

import tempfile
from pathlib import Path

from PIL import Image

import sprue
from sprue.demo import write_project
from sprue.demo.pictures import party

HERE = Path(__file__).parent
FPS = 20
PAPER = 244, 240, 230


def draw(project: Path) -> None:
    foxes = party(sprue.open(project))
    sprue.render(foxes, (1500, 500), facing=0, pitch=11).save(HERE / "demo.png")

    # `Picture.save` writes WebP without loss, which is too heavy for a front page.
    loop = sprue.render(foxes, (900, 300), facing=0, pitch=11, animated=True, fps=FPS, background=PAPER)
    first, *rest = (Image.fromarray(frame).convert("RGB") for frame in loop.frames)
    options = {"duration": round(1000 / FPS), "quality": 70, "method": 4}
    first.save(HERE / "demo.webp", save_all=True, append_images=rest, **options)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        draw(write_project(Path(folder)))
