"""Draws the demo's pictures for the README and the manual: `python docs/images/make.py`."""

import json
import re
import tempfile
from operator import methodcaller
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

import sprue
from sprue.demo import write_project
from sprue.demo.pictures import party

HERE = Path(__file__).parent
FPS = 20
PAPER = 244, 240, 230
SLOPE = "".join(
    f"v {x} {0.45 * x - depth} {z}\n" for x in (-0.45, 0.45) for depth in (0, 0.05) for z in (-0.3, 0.3)
)
SLOPE += "f 1 2 6 5\nf 2 4 8 6\nf 1 3 4 2\nf 5 6 8 7\n"


def draw(project: Path) -> None:
    foxes = party(sprue.open(project))
    sprue.render(foxes, (1500, 500), facing=0, pitch=11).save(HERE / "demo.png")

    # `Picture.save` writes WebP without loss, which is too heavy for a front page.
    loop = sprue.render(foxes, (900, 300), facing=0, pitch=11, animated=True, fps=FPS, background=PAPER)
    first, *rest = (Image.fromarray(frame).convert("RGB") for frame in loop.frames)
    options = {"duration": round(1000 / FPS), "quality": 70, "method": 4}
    first.save(HERE / "demo.webp", save_all=True, append_images=rest, **options)
    draw_goals(project)
    draw_detail(project)
    draw_pixel_art(project)


def draw_goals(project: Path) -> None:
    """Draw the three examples of aiming and reaching, by running the manual's own code."""
    (project / "slope.obj").write_text(SLOPE)
    library, page = sprue.open(project), (HERE.parent / "gameplay.md").read_text("utf-8")
    names = {"lib": library, "np": np}
    for block in re.findall(
        r"```python\n(.*?)```", page.partition("## Aiming")[2].partition("## Root")[0], re.S
    ):
        exec(block, names)
    ball = library.instance("art/gear_staff.glb")
    ball.position, ball.scale = names["point"] - np.array([0, 0.42, 0]), 0.6
    subjects = [names["climber"], library.instance("slope.obj")], [names["watcher"], ball], [names["wizard"]]
    pictures = [
        sprue.render(each, 420, facing=12, pitch=6, shadow=False, background=PAPER) for each in subjects
    ]
    Image.fromarray(np.hstack([picture.pixels[..., :3] for picture in pictures])).save(HERE / "goals.png")


def draw_detail(project: Path) -> None:
    """Draw a knight at four levels of detail."""
    hero = sprue.open(project).instance("hero.fo3d", {"outfit": "knight", "hat": "helmet", "weapon": "sword"})
    hero.play_clip("Walk", phase=0.3, fade=0)
    pictures = []
    for ratio in (1, 0.5, 0.3, 0.1):
        with patch.object(sprue.Instance, "batches", property(methodcaller("lod", ratio))):
            pictures.append(sprue.render(hero, (300, 360), background=PAPER).pixels[..., :3])
    Image.fromarray(np.hstack(pictures)).save(HERE / "detail.png")


def draw_pixel_art(project: Path) -> None:
    """Draw a knight at three sizes and from three directions, enlarged four times."""
    hero = sprue.open(project).instance("hero.fo3d", {"outfit": "knight", "hat": "helmet", "weapon": "sword"})
    picture, left = Image.new("RGBA", (500, 80), PAPER), 3
    options = {"clips": ["Walk"], "fps": 1, "pixel_art": True, "outline": "1a1423"}
    for scale in (20, 30, 40):
        [path] = sprue.sprites(hero, project.parent / f"pixels{scale}", scale=scale, **options).sheets
        sheet, image = json.loads(path.read_bytes()), Image.open(path.with_suffix(".png"))
        for frame in (sheet["frames"][key] for key in ("0", "7", "5")):
            x, y, w, h = frame["frame"].values()
            top = 72 + frame["spriteSourceSize"]["y"] - sheet["meta"]["sprue"]["origin"][1]
            picture.alpha_composite(image.crop((x, y, x + w, y + h)), (left, top))
            left += w + 3
    enlarged = picture.crop((0, 0, left, 80)).resize((4 * left, 320), Image.Resampling.NEAREST)
    enlarged.convert("RGB").save(HERE / "pixel-art.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        draw(write_project(Path(folder, "demo")))
