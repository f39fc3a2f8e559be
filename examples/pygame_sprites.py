"""Plays Sprue's sprite sheets in pygame. The game needs only this file and the sheets.

    pip install pygame-ce
    sprue demo
    sprue sprites demo/hero.fo3d --anim Unarmed:Walk --pixel-art --outline black -o sheets
    python examples/pygame_sprites.py sheets/hero.Unarmed_Walk.json

The left and right arrow keys turn the sprite.
"""

import json
import sys
from pathlib import Path

import pygame


class Sheet:
    """One animation, from every direction and on all its pages."""

    def __init__(self, path):
        path = Path(path)
        about = json.loads(path.read_bytes())["meta"]["sprue"]
        self.loops, self.origin, by_name = about["loop"], pygame.Vector2(about["origin"]), {}
        for name in about.get("pages", [path.name]):
            page = json.loads(path.with_name(name).read_bytes())
            image = pygame.image.load(path.with_name(page["meta"]["image"])).convert_alpha()
            for frame in page["frames"].values():
                frame["image"] = image.subsurface([frame["frame"][key] for key in "xywh"])
            for direction, keys in page["animations"].items():
                by_name.setdefault(direction, []).extend(page["frames"][key] for key in keys)
        self.directions = list(by_name.values())

    def frame(self, direction, milliseconds):
        """Return the frame that shows at a time. It has the JSON's `events`, `sockets` and `travel`."""
        frames = self.directions[direction % len(self.directions)]
        number = int(milliseconds / frames[0]["duration"])
        return frames[number % len(frames) if self.loops else min(number, len(frames) - 1)]

    def draw(self, surface, frame, position):
        """Stand a frame on a position."""
        trim = frame["spriteSourceSize"]
        surface.blit(frame["image"], position - self.origin + (trim["x"], trim["y"]))


def main(path):
    screen = pygame.display.set_mode((240, 180), pygame.SCALED)
    sheet, clock, direction, milliseconds = Sheet(path), pygame.time.Clock(), 0, 0
    while not pygame.event.get(pygame.QUIT):
        for event in pygame.event.get():
            if event.type == pygame.KEYDOWN:
                direction += (event.key == pygame.K_LEFT) - (event.key == pygame.K_RIGHT)
        milliseconds += clock.tick(60)
        screen.fill("darkseagreen")
        sheet.draw(screen, sheet.frame(direction, milliseconds), (120, 130))
        pygame.display.flip()


if __name__ == "__main__":
    main(*sys.argv[1:])
