from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_mobsmoke.core.errors import InvalidArgsError, StepError
from pytest_mobsmoke.screen.selector import KEYS, Term, parse_selector, selector_from
from tests.screen.trees import android, button

PIECES = st.sampled_from([*KEYS, "=", '"', "'", "\\", " ", "||", "|", "true", "\\ud83d", "é", "\0"])


@given(st.text() | st.lists(PIECES).map("".join))
def test_no_text_raises_anything_but_our_own_errors(text):
    with suppress(InvalidArgsError, StepError):
        android(button("Pay", (0, 0, 10, 10))).find(text)


@given(st.text(max_size=200), st.booleans())
def test_keywords_survive_being_written_as_a_selector(label, enabled):
    written = str(selector_from(label=label, enabled=enabled))
    terms = Term("label", label), Term("enabled", enabled)
    assert parse_selector(written).alternatives == (terms,)


def test_keywords_narrow_every_alternative():
    assert str(selector_from("id=a||id=b", role="button")) == (
        'id="a" role="button" || id="b" role="button"'
    )


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("label=a=b|c", "a=b|c"),
        ('label="a || b"', "a || b"),
        (r"label='It\'s \d\n'", "It's \\d\n"),
        (r'label="\ud83d\uded2"', "🛒"),
        ('LABEL=""', ""),
    ],
)
def test_values(text, value):
    assert parse_selector(text).alternatives == ((Term("label", value),),)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "it is empty"),
        ("id=a ||", "one side"),
        ("lable=Pay", "Did you mean `label`"),
        ("label=Sign in", "quote a value that has spaces"),
        ("label=Don't", "never closed"),
        ("label=", "has no value"),
        ("enabled=yes", "true or false"),
        ("label=“Sign in”", "Curly quotes"),
        pytest.param("label=" + "x" * 10_000, "at most 10,000", id="too long"),
    ],
)
def test_a_bad_selector_says_what_is_wrong(text, said):
    with pytest.raises(InvalidArgsError, match=said):
        parse_selector(text)


def test_curly_quotes_around_one_word_are_named_when_nothing_matches():
    with pytest.raises(StepError, match="Curly quotes"):
        android(button("Pay", (0, 0, 10, 10))).find("label=“Pay”")
