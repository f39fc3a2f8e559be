"""What must hold of any migration."""

import numpy as np

import sprue
from sprue.api.check import check
from sprue.migrate import REPORT_FILE, migrate
from tests.likeness import faces_of_instance, mismatch
from tests.support import write_tree
from tests.x_files import STOCK


class Migration:
    """A tree and its migration, which the engine's rules accept and which looks the same."""

    def __init__(self, folder, files, *, stock=STOCK, enums=None, dialect="legacy", alike=None):
        """`alike` lists the models that the old dialect can open; by default, all that are left."""
        self.source, self.output = write_tree(folder / "old", stock | files), folder / "new"
        self.result = migrate(self.source, self.output, dialect, enums)
        self.report = self.text(REPORT_FILE)
        assert check(self.output, dialect="fonline", enums=enums).errors == []
        assert self.result.errors == []
        self.old, self.new = (
            sprue.open(self.source, dialect, enums),
            sprue.open(self.output, "fonline", enums),
        )
        if alike is None:
            alike = [
                path for path in self.new.resources.descriptions() if self.old.resources.tree.exists(path)
            ]
            assert alike
        for path in alike:
            assert_alike(self.old, self.new, path)

    def text(self, path):
        return (self.output / path).read_bytes().decode()

    def files(self, pattern="*"):
        return sorted(path.relative_to(self.output).as_posix() for path in self.output.rglob(pattern))

    def asset(self, path):
        return self.new.resources.asset(path)

    def said(self, kind):
        return "\n".join(f"{e.file}:{e.line}: {e.message}" for e in self.result.report.entries[kind])


def assert_alike(old, new, path, *, phases=(0.13, 0.47, 0.83), every=1):
    """The same mappings and layer values, and the same faces in each: between keys, and `every` nth value."""
    before, after = old.model(path), new.model(path)
    assert _tables(before) == _tables(after)
    instances = old.instance(path), new.instance(path)

    def compare(what):
        assert mismatch(*map(faces_of_instance, instances)) < 1e-3, (path, what)
        effects = [{batch.effect for batch in instance.batches} for instance in instances]
        assert effects[0] == effects[1] and len(instances[0].particles) == len(instances[1].particles)

    compare("at first")
    for pair in before.anims:
        for phase in phases:
            for instance in instances:
                instance.play(*pair, fade=0)
                instance.play(*pair, phase=phase, freeze=True)
            compare((pair, phase))
        if instances[0].duration:
            assert np.isclose(*(instance.duration / instance.rate for instance in instances))
    chosen = [{layer: value} for layer, values in before.layer_values.items() for value in values]
    for layers in chosen[::every]:
        for instance in instances:
            instance.set_layers(layers)
        compare(layers)


def _tables(model):
    definition = model.definition
    anims = [(pair, anim.speed, anim.reversed) for pair, anim in model.anims.items()]
    overrides = [(item.pair, item.layer, item.value) for item in definition.layer_overrides]
    aliases = definition.state_aliases, definition.action_aliases
    bones = definition.rotation_bone, definition.fast_transition_bones
    return anims, overrides, aliases, bones, model.layer_values
