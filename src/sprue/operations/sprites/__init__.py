"""Sprite sheets for every outfit, animation and direction: here on every core, or on a cluster."""

from sprue.operations.sprites.plan import Plan
from sprue.operations.sprites.request import Request
from sprue.operations.sprites.running import Outcome, make_sprites

__all__ = ["Outcome", "Plan", "Request", "make_sprites"]
