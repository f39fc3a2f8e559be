"""Checks and converts source trees: one description on demand, or a whole tree into a baked one."""

from sprue.baking.baker import Baker, source_baker

__all__ = ["Baker", "source_baker"]
