"""FOnline's locomotion: a body that looks one way while its legs go another."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sprue.animation.mixer import ONLY_ROW, Mixer
from sprue.assets.transforms import axis_angle
from sprue.core.enums import ACTION, BUILT_IN
from sprue.core.settings import Engine
from sprue.kernels import clock
from sprue.model import Pair
from sprue.runtime.request import PlayRequest

Resolver = Callable[[Pair], Pair]
"""Applies an instance's substitution hook."""

_LEG_TRACK = 1
_ACTIONS = BUILT_IN[ACTION]
_BACKWARD_FROM, _BACKWARD_UNTIL = 95, 85
_TURN_RATE = 10
"""How fast the body turns: a step of 0.01 seconds takes it a tenth of the way to its target."""


def wrap(degrees: float) -> float:
    """The same angle, from −180 to 180."""
    return (degrees + 180) % 360 - 180


@dataclass
class Locomotion:
    """The directions of one instance, which drive its leg track and twist its torso and head.

    Angles are the engine's own, 180 − direction. Each change takes effect with the next `refresh`.
    """

    mixer: Mixer
    engine: Engine
    look: float
    move: float
    target: float
    """The angle towards which `move` turns."""
    deferred_look: float | None = None
    """A look that waits while the body plays with `no_rotate`."""
    speed: float = 0.0
    standing: bool = True
    backward: bool = False
    turning: bool = False
    twist: float = 0.0
    """The angle that the mixer's twists were last made from."""

    @classmethod
    def begin(cls, mixer: Mixer, engine: Engine) -> "Locomotion":
        """Start in the engine's first direction."""
        angle = 150.0 if engine.hexagonal else 135.0
        return cls(mixer, engine, angle, angle, angle)

    @property
    def facing(self) -> float:
        """Where the model as a whole points, from 0 to 360."""
        return (self.move + 180 * self.backward) % 360

    @property
    def turn_has_ended(self) -> bool:
        """Whether the legs have played their turn on the spot to its end."""
        return self.turning and bool(self.mixer.finished(ONLY_ROW, _LEG_TRACK)[0])

    def set_move(
        self, direction: float | None, speed: float | None, smooth: bool, standing: bool | None
    ) -> None:
        """Take the arguments of `Instance.move`."""
        definition = self.mixer.model.definition
        self.speed = self.speed if speed is None else speed
        self.standing = self.standing if standing is None else standing
        if direction is not None:
            self.target = 180 - direction
            self.move = self.move if smooth else self.target
            if not definition.rotation_bone or not definition.backward:
                self.deferred_look = self.target

    def step(self, seconds: float) -> None:
        """Turn towards the target."""
        self.move += wrap(self.target - self.move) * min(1, _TURN_RATE * seconds)
        self._twist()

    def refresh(self, resolve: Resolver) -> None:
        """Choose what the legs do, after a change of direction, of speed or of the body's clip."""
        mixer, flags = self.mixer, int(self.mixer.flags(ONLY_ROW)[0])
        if self.deferred_look is not None and not flags & clock.NO_ROTATE:
            self.look, self.deferred_look = self.deferred_look, None
        if self._has_legs():
            self.turning &= not self.turn_has_ended
            playing = self._walk(resolve) if self.speed else self._stand(resolve, flags)
            mixer.set_mask(ONLY_ROW, _LEG_TRACK, tuple((name, 1.0) for name in self.engine.leg_bones))
            mixer.set_track(ONLY_ROW, _LEG_TRACK, weight=playing and self.standing, speed=self._pace())
            self._twist()

    def _has_legs(self) -> bool:
        return bool(self.mixer.model.definition.rotation_bone and self.mixer.model.anims)

    def _twist(self) -> None:
        """Turn the torso and the head towards the look."""
        model, apart = self.mixer.model, wrap(self.look - self.move)
        angle = apart and wrap(apart + 180 * self.backward)
        if angle != self.twist and self._has_legs():
            self.twist = angle
            factors = {self.engine.head_bone: self.engine.head_turn_factor}
            factors[model.definition.rotation_bone] = self.engine.body_turn_factor
            for name in (name for name in factors if name in model.rig.index):
                rotation = axis_angle((1, 0, 0), angle * factors[name]) if angle else 0
                self.mixer.override(ONLY_ROW, model.rig.index[name], "twist", rotation)

    def _walk(self, resolve: Resolver) -> bool:
        apart = abs(wrap(self.look - self.target))
        self.backward = apart > (_BACKWARD_UNTIL if self.backward else _BACKWARD_FROM)
        self.backward &= self.mixer.model.definition.backward
        self.turning = False
        gait = "Run" if self.speed >= self.engine.run_start_speed else "Walk"
        return self._play(PlayRequest(resolve((0, _ACTIONS[gait + "Back" * self.backward]))))

    def _stand(self, resolve: Resolver, flags: int) -> bool:
        if self.backward:
            self.move = self.target = self.look
            self.backward = False
        apart = wrap(self.look - self.target)
        if abs(apart) > self.engine.turn_angle and not flags & clock.ONCE:
            self.target = self.look
            pair = int(self.mixer.states(ONLY_ROW)[0]), _ACTIONS["TurnRight" if apart < 0 else "TurnLeft"]
            self.turning = self.turning or self._play(PlayRequest(resolve(pair), once=True))
        if not self.turning:
            self.mixer.set_track(ONLY_ROW, _LEG_TRACK, phase=-1)  # the next walk starts from its beginning
        return self.turning

    def _play(self, request: PlayRequest) -> bool:
        """Switch the legs at once: the engine's fade between their clips lasts a millisecond."""
        if clip := request.resolve(self.mixer.model):
            self.mixer.play(ONLY_ROW, clip, np.zeros(1), np.zeros(1, bool), _LEG_TRACK)
        return clip is not None

    def _pace(self) -> float:
        running = self.speed >= self.engine.run_start_speed
        return self.speed / (self.engine.run_base_speed if running else self.engine.walk_base_speed) or 1.0
