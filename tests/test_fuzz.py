"""The fuzz targets, without atheris: their seeds stay sound, and a fixed set of changes does no harm."""

from random import Random

import pytest

from fuzz.mutation import mutate
from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_changed_seeds_give_a_result_or_a_sprue_error(name):
    target, chance, refused = TARGETS[name](), Random(1), 0
    for seed in target.seeds:
        target.use(seed)
    for _ in range(target.trials):
        refused += not target.run(mutate(chance.choice(target.seeds), target.words, chance))
    assert 0 < refused < target.trials
