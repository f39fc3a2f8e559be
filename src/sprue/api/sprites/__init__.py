"""Sprite sheets for every outfit, animation and direction, drawn on every core or on a cluster."""

from sprue.api.sprites.job import SpriteReport, sprites

__all__ = ["SpriteReport", "sprites"]
