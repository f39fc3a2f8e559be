"""Every outfit of one model in one file: all its parts, and rules that say which show for some layer values.

`parts` works out when each part is worn, `pieces` makes the meshes that can show, and `rules` writes the
data. A rule is a list of *cases*, each with a condition, and the last case that holds decides.
"""

from sprue.exporting.layers.pieces import Pieces
from sprue.exporting.layers.rules import LayerRules

__all__ = ["LayerRules", "Pieces"]
