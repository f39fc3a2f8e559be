"""The live instance or Entity that a tab shows, and how a view state is applied to it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sprue.core.enums import pair_name, pair_of
from sprue.core.errors import SprueError
from sprue.entities.entity import Entity
from sprue.runtime import Instance
from sprue.scene.subjects import default_animation, stand_upright
from sprue.workbench.calls import Call
from sprue.workbench.mix import Mix
from sprue.workbench.mix_player import MixPlayer
from sprue.workbench.source_figure import SourceFigure
from sprue.workbench.view_state import ViewState
from sprue.workspace.workspace import Workspace

FRONT = 180.0
"""The direction towards the viewer, in the engine's degrees."""

_JUST_BEFORE_THE_END = 1 - 1e-4


class Preview:
    """An instance, or an Entity with all its parts."""

    def __init__(self, workspace: Workspace, state: ViewState) -> None:
        """Spawn the subject that `state` names. `arrange` applies the rest of the state."""
        self.library = workspace.library
        self.key = f"{state.kind}/{state.name}"
        self.subject: Instance | Entity
        if state.kind == "model":
            self.subject = workspace.library.instance(state.name)
            stand_upright(self.subject)
        else:
            spawn = workspace.catalog.preview if state.kind == "type" else workspace.catalog.spawn
            self.subject = spawn(state.name, state.seed)
        self.entity = self.subject if isinstance(self.subject, Entity) else None
        self.player = MixPlayer(self.top)
        self.source: SourceFigure | None = None
        self._played_part: str | None = None
        self._held_morphs: set[tuple[Instance, str]] = set()

    @property
    def top(self) -> Instance:
        """The instance that carries all the others."""
        return self.subject.instance if isinstance(self.subject, Entity) else self.subject

    @property
    def instances(self) -> dict[str | None, Instance]:
        """The instance of each part of an Entity by name, or a lone instance under `None`."""
        if self.entity is None:
            return {None: self.top}
        return {name: part.instance for name, part in self.entity.parts.items()}

    @property
    def timed(self) -> Instance:
        """The instance whose clock the page shows: the one last played, or else the first that plays."""
        instances = self.instances
        if self._played_part in instances:
            return instances[self._played_part]
        return next((instance for instance in instances.values() if instance.request), self.top)

    def arrange(self, workspace: Workspace, state: ViewState) -> list[SprueError]:
        """Apply a whole state, and return the errors of any clip, joint or attribute that is gone."""
        self.dress(state)
        steps: list[Callable[[], None]] = [
            *(partial(self.assign, path, text) for path, text in state.values.items()),
            partial(self.play, state),
            partial(self.steer, state),
            *self.player.steps(state.mix),
            partial(self.compare, workspace, state),
        ]
        unmet = []
        for step in steps:
            try:
                step()
            except SprueError as error:
                unmet.append(error)
        self.hold_morphs(state)
        self.seek(state.time or 0.0)
        return unmet

    def dress(self, state: ViewState) -> None:
        """Put on the state's layers, over those that an Entity's scripts have chosen."""
        self.library.context.outfits.clear()  # keeps memory flat however many outfits are tried
        self.top.set_layers(state.layers if self.entity is None else self.top.layers | state.layers)
        self.player.replay()  # by itself, a new attachment joins track 0 only

    @property
    def morph_names(self) -> list[str]:
        """The names of the morph targets of every instance, each once."""
        return list(dict.fromkeys(name for instance in self.top.walk() for name in instance.morph_names))

    def hold_morphs(self, state: ViewState) -> None:
        """Set the state's morph weights on every instance that has their targets, and let go of the rest."""
        held = {(each, name) for each in self.top.walk() for name in each.morph_names if name in state.morphs}
        for instance, name in held | self._held_morphs:
            instance.set_morph(name, state.morphs.get(name))
        self._held_morphs = {each for each in held | self._held_morphs if each[1] in state.morphs}

    def play(self, state: ViewState) -> None:
        """Start the state's animation, if it has one."""
        instance = self.instances.get(state.part, self.top)
        if state.anim:
            if not instance.play(*pair_of(self.library.settings.enums, state.anim), fade=0):
                raise SprueError(f"{instance.model.path} has no animation {state.anim}")
        elif state.clip:
            instance.play_clip(state.clip, fade=0)
        else:
            return
        instance.seek(0)
        self.player.replay()
        self._played_part = state.part

    def steer(self, state: ViewState) -> None:
        """Apply the state's look and move directions and its gait, if it has any."""
        for call in self.steering(state):
            call.make(self.top)

    def steering(self, state: ViewState) -> list[Call]:
        """List the calls that `steer` makes."""
        if state.look is None and state.move is None and state.gait == "stand":
            return []
        engine = self.library.settings.engine
        speed = {"stand": 0, "walk": engine.walk_base_speed, "run": engine.run_base_speed}[state.gait]
        look, move = (FRONT if degrees is None else degrees for degrees in (state.look, state.move))
        return [Call("look", (look,)), Call("move", (move, speed), {"smooth": False})]

    def remix(self, before: Mix, state: ViewState) -> None:
        """Go from one mix to the state's. When a blend ends, the state's animation plays again."""
        self.player.change(before, state.mix)
        if before.blend and not state.mix.blend:
            with suppress(SprueError):  # the animation is gone, as the problems panel says
                self.play(state)
        if state.time is not None:
            self.player.replay()

    def compare(self, workspace: Workspace, state: ViewState) -> None:
        """Stand the state's `source` beside the model, or take the last one away."""
        self.source = SourceFigure(workspace, state.name, state.source, self.top) if state.source else None

    def assign(self, path: str, text: str) -> None:
        """Set an attribute of the Entity, which fires its watches."""
        if self.entity is not None:
            self.entity.set_text(path, text)
            self._played_part = None

    def with_default_animation(self, state: ViewState) -> ViewState:
        """Return the state with the model's default animation, unless it has one or shows an Entity."""
        if state.anim or state.clip or self.entity is not None:
            return state
        key = default_animation(self.top.model)
        if isinstance(key, tuple):
            return state.but(anim=pair_name(self.library.settings.enums, key))
        return state.but(clip=key)

    @property
    def time(self) -> float:
        """The seconds at which `seek` gives this pose. They run forwards in a reversed clip too."""
        timed = self.timed
        return self.player.time if self.player.has_track else timed.phase * timed.duration

    @property
    def duration(self) -> float:
        """The seconds that the page's timeline spans."""
        return self.player.duration if self.player.has_track else self.timed.duration

    @property
    def is_animated(self) -> bool:
        """Whether time would change the picture."""
        return self.top.snapshot().is_layered or any(
            instance.request
            and not instance.request.freeze
            and attachment.duration
            and not attachment.finished
            for instance in self.instances.values()
            for attachment in instance.parts
        )

    def seek(self, seconds: float) -> None:
        """Set every clock to a time. The very end of a loop does not wrap around to its start."""
        for instance in self.instances.values():
            if instance.request:
                last = instance.duration * _JUST_BEFORE_THE_END
                is_at_end = last < seconds <= instance.duration and not instance.request.once
                instance.seek(last if is_at_end else seconds)
        self.player.replay(seconds)

    def advance(self, seconds: float) -> None:
        """Let time pass."""
        self.top.update(seconds)
        self.player.repeat()

    def keep_time(self, before: "Preview") -> None:
        """Take over the times of an earlier preview, wherever the same animation plays."""
        for name, old in before.instances.items():
            new = self.instances.get(name)
            if new and new.request and old.request and new.request.target == old.request.target:
                new.seek(old.phase * old.duration)
        self.player.replay(before.time)
