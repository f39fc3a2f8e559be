"""Whatever the types allow comes back from its stored form, and is stored as the same bytes again."""

import io

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from sprue.core.diagnostics import Source
from sprue.core.enums import BUILT_IN
from sprue.core.png import encode_png
from sprue.core.settings import Engine, LayerNames, Settings
from sprue.model import Anim, ClipRef, Cut, Definition, DisabledMesh, Link, Override, VisibilitySidecar
from sprue.pack import pack_model, unpack_model
from sprue.pack.manifest import Fault, Manifest
from sprue.rendering.sheets.atlas import Cel, arrange
from sprue.rendering.sheets.document import About, Document, Marks, Reel, Size, describe

names, numbers = st.text(max_size=6), st.integers(-(2**31), 2**31 - 1)
floats = st.floats(allow_nan=False, allow_infinity=False)
triples, pairs = st.tuples(floats, floats, floats), st.tuples(numbers, numbers)


def some(strategy):
    return st.lists(strategy, max_size=2).map(tuple)


def keyed(keys, values):
    return st.dictionaries(keys, values, max_size=3)


sources = st.builds(Source, names, numbers, included_from=st.none() | st.builds(Source, names))
links = st.builds(
    Link,
    st.sampled_from(["root", "attach", "particles"]),
    sources,
    value=numbers,
    child=names,
    move=triples,
    speed=floats,
    disabled_meshes=some(st.builds(DisabledMesh, names, sources)),
    overrides=some(st.builds(Override, names, st.none() | numbers, names, sources)),
    cuts=some(st.builds(Cut, names, some(numbers), some(names), sources)),
    set_by=keyed(names, some(sources)),
)
tracks = keyed(numbers, some(st.tuples(numbers, st.booleans())))
definitions = st.builds(
    Definition,
    names,
    names,
    links,
    some(links),
    some(st.builds(Anim, pairs, st.builds(ClipRef, names, names), sources, st.booleans(), floats)),
    state_aliases=keyed(numbers, numbers),
    shadow=st.booleans(),
    sidecar=st.none() | st.builds(VisibilitySidecar, keyed(numbers, some(names)), some(tracks)),
)
boxes = arrays(np.float32, (2, 3), elements=st.floats(-1024, 1024, width=32)).map(lambda box: np.sort(box, 0))
entries = keyed(
    names, st.binary(min_size=16, max_size=16).map(lambda b: b.hex() + ".bin") | st.builds(Fault, names)
)
tree_settings = st.builds(
    Settings,
    enums=keyed(names, keyed(names, numbers)).map(lambda enums: enums | BUILT_IN),
    engine=st.builds(Engine, camera_angle=st.floats(-90, 90), leg_bones=some(names)),
    layers=keyed(names, st.builds(LayerNames, st.integers(0, 29), keyed(names, numbers))),
)
sides = st.integers(1, 9)
cels = st.builds(Cel, sides, sides, arrays(np.uint8, st.tuples(sides, sides, st.just(4))), st.none())


@settings(max_examples=25)
@given(definitions, keyed(pairs, boxes))
def test_a_model(definition, table):
    data = pack_model(definition, table, "legacy")
    again, boxes_again = unpack_model(data, "a.pack")
    assert again == definition and boxes_again.keys() == table.keys()
    assert all((boxes_again[key] == box).all() for key, box in table.items())
    assert pack_model(again, boxes_again, "legacy") == data


@settings(max_examples=25)
@given(st.builds(Manifest, settings=tree_settings, models=entries, meshes=entries, files=entries))
def test_a_manifest_even_after_an_editor_or_git_has_had_it(manifest):
    data = manifest.encode()
    for saved in (data, b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"), data.decode().encode("utf-16")):
        assert Manifest.decode(saved) == manifest and Manifest.decode(saved).encode() == data
    assert repr(Manifest.decode(data).settings.enums) == repr(manifest.settings.enums)


@settings(max_examples=25)
@given(st.lists(cels, min_size=1, max_size=12), names, keyed(numbers, numbers), st.sampled_from([3, 4]))
def test_a_sheet(frames, name, layers, channels):
    [(page, atlas)] = arrange(frames, len(frames), 64)
    about = About(
        model=name,
        layers=layers,
        animation=name,
        loop=True,
        directions=(180.0,),
        camera_angle=0.0,
        pixels_per_unit=1.0,
        origin=(3, 5),
    )
    written = describe(
        Reel(frames, [Marks()] * len(frames), Size(32, 32), 0.1, name), page, atlas, "a.png", about
    )
    document = Document.decode(written.encode(), "a.json")
    assert document == written
    data = encode_png(atlas.paint([cel.color[..., :channels] for cel in frames], 0), fast=True)
    Image.open(io.BytesIO(data)).verify()
    image = np.asarray(Image.open(io.BytesIO(data)))
    for cel, frame in zip(frames, document.frames.values(), strict=True):
        place = frame.frame
        assert (image[place.y :, place.x :][: place.h, : place.w] == cel.color[..., :channels]).all()
