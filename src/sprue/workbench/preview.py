"""A look, brought to life by the runtime."""

from collections.abc import Iterator
from typing import NamedTuple

from sprue.api.render import stand_upright
from sprue.api.target import Target
from sprue.core.enums import ACTION, BUILT_IN, pair_name
from sprue.core.errors import SprueError
from sprue.entities.entity import Entity
from sprue.outfit.compose import Part
from sprue.runtime import Instance
from sprue.runtime.attachment import Attachment
from sprue.workbench.view_state import ViewState
from sprue.workspace.workspace import Workspace

FRONT = 180.0
"""The engine's direction towards the viewer."""

_JUST_BEFORE_THE_END = 1 - 1e-4


class Member(NamedTuple):
    """One rig on show. The page knows it by its place in `Preview.members`."""

    attachment: Attachment
    part: Part
    parent: int | None
    """The member that wears it."""
    holder: str | None
    """Its name, if it is a part of an Entity."""


class Preview:
    """An instance, or an Entity with all its parts."""

    def __init__(self, workspace: Workspace, look: ViewState) -> None:
        """The subject as it is spawned, with nothing else of the look."""
        self.library = workspace.library
        self.subject = look.kind, look.name
        self.entity: Entity | None = None
        if look.kind == "model":
            self._instance = workspace.library.instance(look.name)
            stand_upright(self._instance)
        else:
            spawn = workspace.catalog.preview if look.kind == "type" else workspace.catalog.spawn
            self.entity = spawn(look.name, look.seed)
        self._leader: str | None = None

    @property
    def top(self) -> Instance:
        return self.entity.instance if self.entity is not None else self._instance

    @property
    def players(self) -> dict[str | None, Instance]:
        """Whatever has a clock of its own: each part of an Entity by name, or the one instance."""
        if self.entity is None:
            return {None: self.top}
        return {name: part.instance for name, part in self.entity.parts.items()}

    @property
    def lead(self) -> Instance:
        """The instance whose clock the timeline shows."""
        players = self.players
        if self._leader in players:
            return players[self._leader]
        return next((player for player in players.values() if player.request), self.top)

    def members(self) -> Iterator[Member]:
        """Instance by instance, each followed by what it wears."""
        holders, first = {instance: name for name, instance in self.players.items()}, 0
        for instance in self.top.walk():
            for attachment, part in zip(instance.parts, instance.outfit.parts, strict=True):
                parent = None if part.parent is None else first + part.parent
                yield Member(attachment, part, parent, holders.get(instance) if parent is None else None)
            first += len(instance.parts)

    def dress(self, look: ViewState) -> None:
        """Put on the look's layers, over those that an Entity's scripts have chosen."""
        self.library.context.forget()  # an artist tries outfits without end, and each is quickly made again
        self.top.set_layers(look.layers if self.entity is None else self.top.layers | look.layers)

    def play(self, look: ViewState) -> None:
        """Start the look's animation, if it has one."""
        player = self.players.get(look.part, self.top)
        if look.anim:
            if not player.play(*Target(self.library).pair(look.anim), fade=0):
                raise SprueError(f"{player.model.path} has no animation {look.anim}")
        elif look.clip:
            player.play_clip(look.clip, fade=0)
        else:
            return
        player.seek(0)
        self._leader = look.part

    def steer(self, look: ViewState) -> None:
        """Look and move in the look's directions, if it has any."""
        if look.look is None and look.move is None and look.gait == "stand":
            return
        engine = self.library.settings.engine
        speed = {"stand": 0, "walk": engine.walk_base_speed, "run": engine.run_base_speed}[look.gait]
        self.top.look(FRONT if look.look is None else look.look)
        self.top.move(FRONT if look.move is None else look.move, speed, smooth=False)

    def assign(self, path: str, text: str) -> None:
        """Set an attribute of the Entity, which fires its watches."""
        if self.entity is not None:
            self.entity.set_text(path, text)
            self._leader = None

    def with_opening(self, look: ViewState) -> ViewState:
        """The look with an idle, or whatever else suits. An Entity is left to its watches."""
        if look.anim or look.clip or self.entity is not None:
            return look
        pairs = [pair for pair in self.top.model.anims if self.top.model.lookup(pair)]
        if not pairs:
            idles = (name for name in self.top.clip_names if name.lower() == "idle")
            return look.but(clip=next(idles, None) or self.top.autoplay())
        pair = min(pairs, key=lambda pair: pair[1] != BUILT_IN[ACTION]["Idle"])
        return look.but(anim=pair_name(self.library.settings.enums, pair))

    @property
    def time(self) -> float:
        """How far the lead is through its clip."""
        return _progress(self.lead)

    @property
    def is_animated(self) -> bool:
        """Whether time would change the picture."""
        return any(track.weight for track in self.top.snapshot().tracks[1:]) or any(
            player.request and not player.request.freeze and attachment.duration and not attachment.finished
            for player in self.players.values()
            for attachment in player.parts
        )

    def seek(self, seconds: float) -> None:
        """Set every clock. The very end of a loop stays its end."""
        for player in self.players.values():
            if player.request:
                last = player.duration * _JUST_BEFORE_THE_END
                player.seek(
                    last if last < seconds <= player.duration and not player.request.once else seconds
                )

    def keep_time(self, before: "Preview") -> None:
        """Go on from where an earlier preview of the subject has got to."""
        for name, old in before.players.items():
            new = self.players.get(name)
            if new and new.request and old.request and new.request.target == old.request.target:
                new.seek(_progress(old))


def _progress(instance: Instance) -> float:
    """Unlike `Instance.time`, this runs forwards in a reversed clip."""
    return instance.phase * instance.duration
