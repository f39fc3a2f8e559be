"""Sprite sheets for every outfit, animation and direction: here on every core, or on a cluster."""

from sprue.api.sprites.plan import Plan
from sprue.api.sprites.request import Request
from sprue.api.sprites.sprites import Outcome, make_sprites

__all__ = ["Outcome", "Plan", "Request", "make_sprites"]
