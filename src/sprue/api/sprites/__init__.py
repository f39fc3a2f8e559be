"""Sprite sheets for every outfit, animation and direction, drawn on every core or on a cluster."""

from typing import Any

from sprue.api.sprites.job import SpriteReport, sprites

__all__ = ["SpriteReport", "sprites"]

# The three names below go once the workbench calls `sprites`.
Request = dict


class Plan:
    """The arguments of `sprites`, as the workbench gives them."""

    def __init__(self, target: Any, request: dict[str, Any]) -> None:
        self.subject = target.entity() if target.object else target.instance()
        layers = dict(item.split("=") for item in request["layers"])
        self.options: Any = {
            "layers": layers,
            "anims": request["anims"] or None,
            "clips": request["clips"] or None,
        }

    def __str__(self) -> str:
        return str(sprites(self.subject, None, dry_run=True, **self.options))


def make_sprites(plan: Plan, out: Any, workers: int) -> None:
    """Call `sprites`."""
    sprites(plan.subject, out, workers=workers, **plan.options)
