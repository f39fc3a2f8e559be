"""Properties of random descriptions."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sprue.core.errors import ContentError
from sprue.core.rules import RULES
from sprue.fo3d import link_fields, set_link_fields
from sprue.fo3d.directives import FIELDS
from sprue.runtime import Context, Instance
from tests.baking.trees import DIALECTS, baker, errors
from tests.fo3d.texts import meaning, numbers, parse, statements, tree_of

ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
SPACES = st.sampled_from([" ", "\t", "   ", "\u00a0"])
BREAKS = st.sampled_from([" ", "\n", "\r\n", " # Scale 9\n", ";é\r\n\r\n\t"])
LENIENT = "[rules]\n" + "\n".join(f'{code} = "warning"' for code, rule in RULES.items() if not rule.fatal)


def plain(written):
    return "\n".join(" ".join(words) for words in written)


def laid_out(data, written):
    text = "".join(data.draw(SPACES).join(words) + data.draw(BREAKS) for words in written)
    return text.encode(data.draw(ENCODINGS))


@given(statements, st.data())
def test_layout_changes_nothing_and_each_word_knows_its_bytes(written, data):
    saved = laid_out(data, written)
    description = parse(saved)
    assert meaning(description) == meaning(parse(plain(written)))
    assert [tuple(word.text for word in statement.words) for statement in description.statements] == written
    encoding = "utf-16" if b"\0" in saved else "utf-8"
    for word in (word for statement in description.statements for word in statement.words):
        assert saved[word.source.start : word.source.end].decode(encoding) == word.text


@given(statements, st.data())
def test_lines_mean_the_same_in_a_template(written, data):
    first, last = sorted(data.draw(st.integers(0, len(written))) for _ in range(2))
    template = plain(written[first:last]).replace("ead", "%it%")
    text = plain([*written[:first], ("Include", "TEMPLATE_t.fo3d", "it", "ead"), *written[last:]])
    assert meaning(parse(text, {"TEMPLATE_t.fo3d": template})) == meaning(parse(plain(written)))


@given(
    statements, st.dictionaries(st.sampled_from(FIELDS), numbers), st.sampled_from(["", "Рука"]), st.data()
)
def test_an_edit_sets_its_fields_and_no_others(written, fields, bone, data):
    saved = laid_out(data, [("Layer", "1", "Value", "1", "Attach", "hat.obj"), *written])
    before = parse(saved)
    fields = {**fields, "Link": bone}
    after = parse(set_link_fields(tree_of(saved), before, before.links[0], fields).get("x.fo3d", saved))
    expected = [link_fields(link) for link in before.links]
    expected[0] |= {
        name: value if name == "Link" else float(str(np.float32(value))) for name, value in fields.items()
    }
    assert [link_fields(link) for link in after.links] == expected


@settings(max_examples=150)
@given(statements, st.sampled_from(DIALECTS), st.sampled_from(["", LENIENT]))
def test_whatever_passes_the_check_can_be_worn(written, dialect, config):
    text = plain([("Model", "body.obj", "Layer", "1", "Value", "1", "Root"), *written])
    resources = baker({"x.fo3d": text, "cap.fo3d": "Model hat.obj", "sprue.toml": config}, dialect)
    faulty = errors(resources.diagnostics("x.fo3d"))
    try:
        hero = Instance(Context(resources), resources.model("x.fo3d"), {0: 1, 1: 1, 2: 1})
    except ContentError:
        assert faulty
    else:
        assert all(len(batch.triangles) for batch in hero.batches)
