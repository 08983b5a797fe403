import json

from hypothesis import given
from hypothesis import strategies as st

from pytest_mobsmoke.mcp.server import as_json
from pytest_mobsmoke.screen.describe import shown_text
from pytest_mobsmoke.screen.snapshot import worth_listing
from tests.mcp.agents import labels, row
from tests.mcp.measure import observe_sizes, real_screens, summary_of
from tests.screen.trees import element, ios
from tests.support.needs import shared


def test_observations_are_at_most_a_fifth_of_the_real_trees():
    ours, raw = observe_sizes(shared("captures"))
    assert 0 < ours <= raw / 5


def test_no_text_in_view_is_lost_from_a_real_screen():
    for screen in real_screens(shared("captures")):
        listed = (node for node in screen.nodes if worth_listing(screen, node, interactive=False))
        assert set(map(shown_text, listed)) - {""} <= set(labels(summary_of(screen)))


def test_a_cell_takes_its_first_text_and_a_password_shows_only_its_length():
    texts = [
        element("StaticText", (0, 100, 100, 40), label="Wi-Fi"),
        element("StaticText", (200, 100, 100, 40), label="Off"),
    ]
    secret = element("SecureTextField", (0, 200, 300, 40), name="pin", value="4711")
    seen = summary_of(ios(element("Cell", (0, 100, 300, 40), *texts), secret))
    assert row(seen, "Wi-Fi")["bounds"] == [0, 100, 300, 140]
    assert labels(seen).count("Wi-Fi") == 1
    assert {"label": "Off"} in seen["context"]
    assert row(seen, "pin")["value"] == "••••"
    assert "4711" not in as_json(seen)


@given(st.text(st.characters(), max_size=20) | st.just("a\ud83d"))
def test_any_text_goes_out_as_one_line_of_json(text):
    line = as_json({"label": text}).encode()
    assert b"\n" not in line
    assert len(json.loads(line)["label"]) == len(text)
