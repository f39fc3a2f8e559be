"""Validate and convert one description."""

from sprue.baking.baker import Baker
from sprue.baking.lookup import particle_source

__all__ = ["Baker", "particle_source"]
