import json

import pytest

from pytest_mobsmoke.cli.main import main
from tests.screen.trees import button, dump, element, window


@pytest.fixture
def tree(tmp_path):
    path = tmp_path / "tree.xml"
    buttons = button("Pay", (0, 0, 100, 50)), button("Edit", (0, 60, 9, 9))
    path.write_text(dump(window(*buttons, button("Edit", (0, 80, 9, 9)))), encoding="utf-8-sig")
    return path


def select(capsys, *words):
    status = main(["select", "--json", *map(str, words)])
    return status, json.loads(capsys.readouterr().out)


def test_it_gives_the_matches_and_the_point(tree, capsys):
    status, answer = select(capsys, tree, "label=pay")
    assert (status, answer["press"]) == (0, {"x": 50, "y": 25})
    assert [match["label"] for match in answer["matches"]] == ["Pay"]


@pytest.mark.parametrize(
    ("selector", "count", "error"),
    [("label=Edit", 2, "ambiguous"), ("id=no", 0, "selector_not_found")],
)
def test_it_says_why_a_press_would_fail(tree, capsys, selector, count, error):
    _, answer = select(capsys, tree, selector)
    assert (len(answer["matches"]), answer["press"]["error"]) == (count, error)


def test_it_suggests_near_matches_to_people(tree, capsys):
    main(["select", str(tree), "label=Pai"])
    assert 'near: label="Pay"' in capsys.readouterr().out


def test_it_reads_ios_trees(tree, capsys):
    pay = element("Button", (0, 0, 100, 50), label="Pay")
    tree.write_text(element("Application", (0, 0, 390, 844), pay))
    assert select(capsys, tree, "label=Pay")[1]["press"] == {"x": 50, "y": 25}


@pytest.mark.parametrize(
    ("content", "selector", "said"),
    [
        (None, "id=a", "cannot read"),
        (b"\xff\xfe<\0", "id=a", "not UTF-8"),
        (b"{}", "id=a", "not well-formed"),
        (b"<hierarchy/>", "Pay", "invalid selector"),
    ],
)
def test_bad_input_is_one_clear_error(tmp_path, capsys, content, selector, said):
    if content:
        (tmp_path / "tree").write_bytes(content)
    status, answer = select(capsys, tmp_path / "tree", selector)
    assert (status, answer["error"]["code"]) == (1, "INVALID_ARGS")
    assert said in answer["error"]["message"]
