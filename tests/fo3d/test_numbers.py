import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sprue.fo3d.numbers import format_float, parse_float, parse_int


@pytest.mark.parametrize(
    ("text", "as_float", "as_int"),
    [
        ("1", 1, 1),
        ("-1.5", -1.5, -1),
        (".5", 0.5, 0),
        ("5.", 5, 5),
        ("1e-3", 0.001, 0),
        ("2.5f", 2.5, 2),
        ("010", 10, 10),
        ("0x1F", 31, 31),
        ("0x1f", 31, 31),
        ("-0X2", -2, -2),
        ("tRue", None, 1),
        ("false", None, 0),
        ("16777217", 16777216, 16777217),
        ("3e9", 3e9, None),
        ("3.4e38", 3.4e38, None),
        ("0" * 80, 0, 0),
    ],
)
def test_what_is_accepted(text, as_float, as_int):
    assert (parse_float(text), parse_int(text)) == (as_float, as_int)


@pytest.mark.parametrize(
    "text",
    ["+1", "1F", "1ff", "1,5", "1_0", "nan", "inf", "-", ".", "1e", "0x", "0x1.8", "3.5e38", "٣", "0" * 81],
)
def test_what_is_refused(text):
    assert parse_float(text) is None and parse_int(text) is None


@given(st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_a_float_survives_being_written(value):
    assert np.float32(parse_float(format_float(value))) == np.float32(value)
