"""The movement overlay: a body that looks one way while its legs go another."""

from collections.abc import Callable

import numpy as np

from sprue.animation.mixer import NO_LEGS, ONLY_ROW, Mixer
from sprue.assets.transforms import rotation
from sprue.core.arrays import Doubles
from sprue.core.enums import ACTION, BUILT_IN
from sprue.core.settings import Engine
from sprue.kernels import clock
from sprue.model import Pair
from sprue.runtime.request import PlayRequest

_ACTIONS = BUILT_IN[ACTION]
_BACKWARD_FROM, _BACKWARD_UNTIL = 95, 85
_TURN_RATE = 10
"""The part of the way to its target that the body turns in a second, at that rate."""


def wrap(degrees: float) -> float:
    """From −180 to 180."""
    return (degrees + 180) % 360 - 180


class Locomotion:
    """The directions and the leg track of one instance. Angles are the engine's own: 180 − direction."""

    def __init__(self, rows: Mixer, engine: Engine, resolve: Callable[[Pair], Pair]) -> None:
        """`resolve` applies the instance's substitution hook."""
        self._rows, self._engine, self._resolve = rows, engine, resolve
        self._model = rows.tables.model
        self._active = bool(self._model.definition.rotation_bone and self._model.anims)
        self._legs = Mixer(rows.tables, 1)
        self.look = self.move = self._target = 150.0 if engine.hexagonal else 135.0
        self._deferred_look: float | None = None
        self._speed, self._standing = 0.0, True
        self._backward = self._turning = False

    @property
    def facing(self) -> float:
        """Where the model as a whole points."""
        return self.move + 180 * self._backward

    @property
    def twists(self) -> dict[int, Doubles]:
        """By joint: what turns the torso and the head towards the look."""
        if not self._active or not wrap(self.look - self.move):
            return {}
        angle, joints = wrap(self.look + 180 * self._backward - self.move), self._model.rig.index
        factors = {self._engine.head_bone: self._engine.head_turn_factor}
        factors[self._model.definition.rotation_bone] = self._engine.body_turn_factor
        return {
            joints[name]: rotation(0, angle * factor) for name, factor in factors.items() if name in joints
        }

    def set_look(self, direction: float) -> None:
        """It waits while the body plays with `no_rotate`."""
        self._deferred_look = 180 - direction
        self.refresh()

    def set_move(
        self, direction: float | None, speed: float | None, smooth: bool, standing: bool | None
    ) -> None:
        """`None` leaves a value as it is."""
        self._speed = self._speed if speed is None else speed
        self._standing = self._standing if standing is None else standing
        if direction is not None:
            self._target = 180 - direction
            self.move = self.move if smooth else self._target
            if not self._model.definition.rotation_bone or not self._model.definition.backward:
                self._deferred_look = self._target
        self.refresh()

    def step(self, seconds: float, global_speed: float) -> None:
        """Turn towards the target, and run the legs' clock. That leaves out the body's `AnimSpeed`."""
        self.move += wrap(self._target - self.move) * min(1, _TURN_RATE * seconds)
        legs, body = self._legs.state, self._rows.state
        legs["link_speed"], legs["speed"] = body["link_speed"], body["speed"] * self._pace()
        clock.advance(legs, seconds * global_speed)
        if self._turning and legs["position"][0] + clock.SLACK >= self._legs.durations(ONLY_ROW)[0]:
            self._turning = False
            self.refresh()

    def refresh(self) -> None:
        """Choose what the legs do, after a change of direction, of speed or of the body's clip."""
        body = self._rows.state[0]
        if self._deferred_look is not None and not body["flags"] & clock.NO_ROTATE:
            self.look, self._deferred_look = self._deferred_look, None
        if not self._active:
            return
        playing = self._walk() if self._speed else self._stand(body)
        self._rows.legs = self._legs.state if playing and self._standing else NO_LEGS

    def _walk(self) -> bool:
        apart = abs(wrap(self.look - self._target))
        self._backward = apart > (_BACKWARD_UNTIL if self._backward else _BACKWARD_FROM)
        self._backward &= self._model.definition.backward
        self._turning = False
        gait = "Run" if self._speed >= self._engine.run_start_speed else "Walk"
        return self._play((0, _ACTIONS[gait + "Back" * self._backward]), 0)

    def _stand(self, body: np.void) -> bool:
        if self._backward:
            self.move = self._target = self.look
            self._backward = False
        apart = wrap(self.look - self._target)
        if abs(apart) > self._engine.turn_angle and not body["flags"] & clock.ONCE:
            self._target = self.look
            state = 0 if body["state"] == clock.NO_PAIR[0] else int(body["state"])
            action = _ACTIONS["TurnRight" if apart < 0 else "TurnLeft"]
            self._turning = self._turning or self._play((state, action), clock.ONCE)
        if not self._turning:
            self._legs.state["phase"] = -1  # so that the next walk starts from its beginning
        return self._turning

    def _play(self, pair: Pair, flags: int) -> bool:
        """The legs switch at once: the engine's fade between them lasts a millisecond."""
        request = PlayRequest(self._resolve(pair), flags).request(self._model)
        if request:
            self._legs.start(ONLY_ROW, request, np.zeros(1), np.zeros(1, bool))
        return request is not None

    def _pace(self) -> float:
        running = self._speed >= self._engine.run_start_speed
        return self._speed / (self._engine.run_base_speed if running else self._engine.walk_base_speed) or 1.0
