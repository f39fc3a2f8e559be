"""Validate and convert one description."""

from sprue.bake.baker import Baker
from sprue.bake.lookup import particle_source

__all__ = ["Baker", "particle_source"]
