"""The pygame loader, with SDL's driver that needs no display."""

import numpy as np
import pygame
import pytest
from PIL import Image

from examples import pygame_sprites as example
from tests.sprites.sheets import draw, pages, wholes


@pytest.fixture(autouse=True)
def _display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.set_mode((8, 8))
    yield
    pygame.quit()


@pytest.mark.parametrize("once", [False, True])
def test_every_frame_of_every_page_stands_on_its_pivot_at_its_time(demo_root, tmp_path, once):
    job = {"anims": ["Unarmed:Attack"], "directions": 2, "fps": 5, "once": once, "max_size": 100}
    [path] = draw(demo_root / "hero.fo3d", tmp_path, **job).sheets
    sheet, (first, *later), frames = example.Sheet(path), pages(path), wholes(path)
    count, (left, up) = len(frames) // 2, first.about["origin"]
    assert len(later) >= 2
    for direction, number in np.ndindex(2, count + 1):
        surface, expected = pygame.Surface((200, 200), pygame.SRCALPHA), Image.new("RGBA", (200, 200))
        sheet.draw(surface, sheet.frame(direction, (number + 0.5) * first.frames[0]["duration"]), (90, 140))
        shown = min(number, count - 1) if once else number % count
        expected.paste(Image.fromarray(frames[direction * count + shown]), (90 - left, 140 - up))
        assert pygame.image.tobytes(surface, "RGBA") == expected.tobytes()


@pytest.mark.filterwarnings("ignore:no fast renderer")
def test_the_window_shows_the_sprite_until_it_is_closed(demo_root, tmp_path, monkeypatch):
    [path] = draw(demo_root / "hero.fo3d", tmp_path, anims=["Unarmed:Walk"], directions=1, fps=1).sheets
    pygame.display.quit()
    monkeypatch.setattr(pygame.display, "flip", lambda: pygame.event.post(pygame.event.Event(pygame.QUIT)))
    example.main(path)
    screen = pygame.surfarray.array3d(pygame.display.get_surface())
    assert (screen != screen[0, 0]).any(2).sum() == pytest.approx((wholes(path)[0, ..., 3] > 0).sum(), abs=3)
