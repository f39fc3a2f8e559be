"""A source tree to a baked one: on every core, only what has changed, and all of it or nothing."""

from sprue.api.bake.baking import Outcome, bake

__all__ = ["Outcome", "bake"]
