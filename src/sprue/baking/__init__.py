"""Checks and converts source trees: one description on demand, or a whole tree into a baked one."""

from sprue.baking.baker import Baker, source_baker
from sprue.baking.lookup import particle_source

__all__ = ["Baker", "particle_source", "source_baker"]
