"""A small game in Panda3D: a knight runs through a field of foxes, who all turn their heads to him.

    pip install panda3d
    sprue demo
    python examples/panda3d_game.py demo

W, A, S and D or the arrows walk, Shift runs, and Space attacks. Whoever is hit waves back.
The drawing is that of `panda3d_crowd.py`, which must lie beside this file.
"""

import argparse
import sys

import numpy as np
from panda3d import core as p3d
from panda3d_crowd import OUTFITS, WALKING_SPEED, Window

import sprue

KNIGHT = OUTFITS[1]
GAITS = {"Idle": 0.0, "Walk": WALKING_SPEED, "Run": 2.0}
"""The metres a second at which the feet of each clip do not slide."""
ACCELERATION, TURN_RATE = 4.0, 540.0
"""Metres a second, and degrees, in each second."""
SPACING, ELBOW_ROOM, SWORD_REACH, EYE_HEIGHT = 2.6, 1.1, 1.6, 0.9
"""Metres."""
CAMERA_DISTANCE, CAMERA_PITCH, LONGEST_STEP, FRAME = 15.0, 36.0, 0.1, 1 / 60

KEYS = {"w": (0, -1), "s": (0, 1), "a": (-1, 0), "d": (1, 0)}
KEYS |= dict(zip(("arrow_up", "arrow_down", "arrow_left", "arrow_right"), KEYS.values(), strict=True))
"""The way along X and Z that each key leads."""

GROUND_SHADERS = (
    """#version 150
    uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelMatrix;
    in vec4 p3d_Vertex;
    out vec2 place;
    void main() {
        gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
        place = (p3d_ModelMatrix * p3d_Vertex).xz;
    }""",
    """#version 150
    in vec2 place;
    out vec4 pixel;
    void main() {
        pixel = vec4(vec3(0.5, 0.7, 0.52) + 0.04 * mod(floor(place.x) + floor(place.y), 2.0), 1);
    }""",
)


class Field:
    """The game, with no window. The hero is one member of the crowd, and the others are the rest."""

    def __init__(self, library: sprue.Library, count: int) -> None:
        self.crowd = crowd = library.crowd("hero.fo3d", 1, KNIGHT)
        (self.hero,) = crowd.ids
        self.speed, self.attacks, self.hits = 0.0, False, 0
        bystanders = [layers for layers in OUTFITS if layers is not KNIGHT]
        for number, layers in enumerate(bystanders):
            crowd.add(len(range(number, count, len(bystanders))), layers)
        self.others, rng = crowd.ids[1:], np.random.default_rng(0)

        # A sunflower's spiral spreads them evenly. Each faces roughly towards the middle.
        numbers = rng.permutation(count) + 2
        angles, radii = 137.508 * numbers, SPACING * np.sqrt(numbers / np.pi)
        crowd.place(
            heading(angles) * radii[:, None], facing=angles + rng.uniform(120, 240, count), which=self.others
        )
        crowd.play_clip("Idle", which=self.others, phase=rng.random(count), fade=0)
        crowd.on(self._strike, event="hit")

    @property
    def position(self) -> np.ndarray:
        return self.crowd.positions(self.hero)[0]

    @property
    def facing(self) -> float:
        return self.crowd.facings(self.hero)[0]

    def attack(self) -> None:
        """Swing the sword with the upper body, whatever the legs are doing."""
        if not self.attacks or self.crowd.track_finished(1, self.hero)[0]:
            self.crowd.play_clip("Attack", which=self.hero, track=1, mask="Spine", once=True, speed=1.5)
            self.attacks = True

    def advance(self, seconds: float, way: tuple[float, float], runs: bool) -> None:
        """Move on by one frame, in which the player leads the hero some `way` along X and Z."""
        crowd, facing = self.crowd, self.facing
        wanted = GAITS["Run" if runs else "Walk"] if any(way) else 0.0
        self.speed += np.clip(wanted - self.speed, -ACCELERATION * seconds, ACCELERATION * seconds)
        if any(way):
            turn = (np.degrees(np.arctan2(*way)) - facing + 180) % 360 - 180
            facing += np.clip(turn, -TURN_RATE * seconds, TURN_RATE * seconds)
        position = self.position + heading(facing) * self.speed * seconds
        crowd.place(position, facing=facing, which=self.hero)
        crowd.blend(GAITS, at=self.speed, which=self.hero)

        away = crowd.positions(self.others) - position
        distances = np.linalg.norm(away, axis=1, keepdims=True).clip(1e-6)
        crowd.place(position + away * np.maximum(ELBOW_ROOM / distances, 1), which=self.others)
        crowd.aim("Head", position + np.array([0, EYE_HEIGHT, 0]), which=self.others, chain="Spine")
        crowd.update(seconds)

    def _strike(self, _: np.ndarray) -> None:
        """Let everyone within the sword's reach wave."""
        away = self.crowd.positions(self.others) - self.position
        struck = self.others[(np.linalg.norm(away, axis=1) < SWORD_REACH) & (away @ heading(self.facing) > 0)]
        self.crowd.play_clip("Wave", which=struck, track=1, mask="L_Arm", once=True)
        self.hits += len(struck)


def heading(degrees: np.ndarray | float) -> np.ndarray:
    """(..., 3): the way that a model looks, for each facing."""
    radians = np.radians(degrees)
    return np.stack([np.sin(radians), np.zeros_like(radians), np.cos(radians)], -1)


class Game(Window):
    def __init__(self, library: sprue.Library, count: int) -> None:
        self.field = Field(library, count)
        super().__init__(library, self.field.crowd)
        self.camera.set_p(-CAMERA_PITCH)
        card = p3d.CardMaker("ground")
        card.set_frame(-100, 100, -100, 100)
        self.ground = self.render.attach_new_node(card.generate())
        self.ground.set_p(-90)
        self.ground.set_shader(p3d.Shader.make(p3d.Shader.SL_GLSL, *GROUND_SHADERS))
        for event in ("space", "shift-space"):
            self.accept(event, self.field.attack)

    def advance(self, seconds: float) -> None:
        is_down = self.mouseWatcherNode.is_button_down
        way = np.sum([(0, 0), *(way for key, way in KEYS.items() if is_down(button(key)))], 0)
        self.field.advance(min(seconds, LONGEST_STEP), tuple(way), is_down(button("shift")))
        self.ground.set_pos(*self.field.position)
        self.camera.set_pos(*self.field.position)
        self.camera.set_pos(self.camera, 0, EYE_HEIGHT / 2, CAMERA_DISTANCE)

    def rehearse(self, keys: list[str], seconds: float) -> None:
        """Hold some keys down for a time, as a player would, without drawing."""
        for key in keys:
            self.win.get_input_device(0).button_down(button(key))
        self.dgTrav.traverse(self.dataRootNode)
        self.eventMgr.doEvents()
        for _ in range(round(seconds / FRAME)):
            self.advance(FRAME)


def button(key: str) -> p3d.ButtonHandle:
    return p3d.ButtonRegistry.ptr().find_button(key)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", nargs="?", default="demo", help="the folder that `sprue demo` made")
    parser.add_argument("--count", type=int, default=2000, help="how many foxes look on")
    parser.add_argument(
        "--screenshot", metavar="FILE", help="run and attack by itself, save one frame, and quit"
    )
    options = parser.parse_args()
    if options.count < 0:
        parser.error("--count must not be negative")
    try:
        game = Game(sprue.open(options.root), options.count)
        if options.screenshot:
            game.rehearse(["d"], 1.0)
            game.rehearse(["shift"], 1.0)
            game.rehearse(["space"], 0.35)
            game.photograph(options.screenshot)
            print(f"The hero is at x = {game.field.position[0]:.2f} m, and has hit {game.field.hits}.")
        else:
            game.play()
    except sprue.SprueError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
