"""Finds the skin that garments cover, in the rest pose.

Rays are cast once for each pair of a skin and a garment, which gives a `Coverage`. Those of any mix of
garments then combine with a few operations on bits, so parts that cover only together are found too.
"""

from sprue.covering.coverage import Coverage, Skin
from sprue.covering.hiding import Hiding, hiding_of

__all__ = ["Coverage", "Hiding", "Skin", "hiding_of"]
