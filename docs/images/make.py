"""Draws the demo's pictures for the README and the manual: `python docs/images/make.py`."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageSequence

import sprue
from sprue.demo import write_project
from sprue.demo.pictures import PARTY_SHOT, party
from sprue.rendering import shoot

HERE = Path(__file__).parent
PAPER = 244, 240, 230


def draw(project: Path) -> None:
    film = party(sprue.open(project))
    (HERE / "demo.png").write_bytes(shoot(film, PARTY_SHOT, ".png"))

    # `sprue render` writes WebP without loss, which is too heavy for a front page.
    shot = replace(PARTY_SHOT, width=900, height=300, fps=20, background=PAPER)
    loop = Image.open(io.BytesIO(shoot(film, shot, ".webp")))
    first, *rest = (frame.convert("RGB") for frame in ImageSequence.Iterator(loop))
    options = {"duration": round(1000 / shot.fps), "quality": 70, "method": 4}
    first.save(HERE / "demo.webp", save_all=True, append_images=rest, **options)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        draw(write_project(Path(folder)))
