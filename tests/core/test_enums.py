"""States and actions as callers name them."""

import pytest

from sprue import SprueError
from sprue.core.enums import BUILT_IN, pair_of


@pytest.mark.parametrize("pair", ["Unarmed:Walk", "1:3", "CritterStateAnim::Unarmed:Walk", (1, "Walk")])
def test_a_pair_is_given_by_names_or_numbers(pair):
    assert pair_of(BUILT_IN, pair) == (1, 3)


@pytest.mark.parametrize("pair", ["Walk", "1:2:3", 13, (1,), None, "Unarmed:Wlak", (1, 2.5)])
def test_anything_else_is_refused(pair):
    with pytest.raises(SprueError, match="is not a"):
        pair_of(BUILT_IN, pair)
