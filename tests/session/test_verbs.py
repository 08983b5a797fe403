import json

import pytest

from pytest_mobsmoke.core.errors import InvalidArgsError, StepError, UnsupportedError

LAB_SPEC = "android=1,ios=1"
pytestmark = pytest.mark.usefixtures("platform")


@pytest.mark.parametrize(
    ("step", "result"),
    [
        ("click id=target", "Tapped"),
        ("click id=target --settle", "Tapped"),
        ("focus id=target", "Tapped"),
        ("press id=target --double-tap", "Double tapped"),
        ("press id=target --hold-ms 700", "Long pressed"),
        ("longpress id=target", "Long pressed"),
        ("press id=add --count 3 --interval-ms 5 --jitter-px 2", "Count: 3"),
        ('find "press m"', "Tapped"),
        ("find role button click --last", "Count: 1"),
        ("find id=add tap", "Count: 1"),
        ('snapshot -i\nclick @e99 "Add one"', "Count: 1"),
    ],
)
def test_touches(bench, step, result):
    bench.play(f"open shop://presses\n{step}\nwait text '{result}' 10000")
    assert result in bench.app()["texts"]


def test_a_point_is_tapped_where_get_says_the_element_is(bench):
    rect = json.loads(bench.play("open shop://presses\nget attrs id=add"))["rect"]
    bench.play(f"press {rect['x'] + 5} {rect['y'] + 5}")
    assert bench.taps() == ["Add one"]


@pytest.mark.parametrize(
    ("step", "field", "value"),
    [
        ("fill id=name Grace Hopper", "name", "Grace Hopper"),
        ('fill id=name ""', "name", ""),
        ("fill id=name Ada", "name", "Ada"),
        ("fill id=name Bo --delay-ms 1", "name", "Bo"),
        ("fill id=card 41111111", "card", "4111 1111"),
        ("fill id=secret 🛒é1", "secret", "🛒é1"),
        ("find Search fill green tea", "search", "green tea"),
        ("find id name type ' L'", "name", "Ada L"),
    ],
)
def test_text(bench, step, field, value):
    bench.play(f"open shop://fields\n{step}")
    assert bench.app()["fields"][field] == value
    assert not bench.session.notes


def test_checks_that_hold(bench):
    last = bench.play(
        """
        open shop://controls
        wait 1
        wait gift WRAP 1000
        wait text 咖啡 --scope Café
        wait label="Sold out" enabled=false 1000
        wait absent label=Nope
        wait stable 20
        is exists 'id=nope || id=submit'
        is absent label=Nope
        is visible label="Gift wrap"
        is id=cart visible
        is text role=text id=unicode Café 咖啡 ☕ 🛒
        find label sold exists
        find Cart wait 500
        find nothing list
        get text id=submit
        """
    )
    assert last == "Submit"
    assert bench.session.resolved.nodes[0].label == "Submit"
    assert bench.play("find text 'card 1' get text") == "Card 1"


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ("wait Nope", "selector_not_found"),
        ("wait Submit --scope Café", "selector_not_found"),
        ("wait absent id=submit", "predicate_failed"),
        ("is hidden label=Nope", "selector_not_found"),
        ("is hidden id=submit", "predicate_failed"),
        ("wait text Submit -s Controls", "selector_not_found"),
        ("is editable id=submit", "predicate_failed"),
        ("is text id=submit submit", "predicate_failed"),
        ("is visible role=button", "ambiguous"),
        ("find card", "ambiguous"),
        ("click @e1", "ref_expired"),
        ("snapshot\nclick @e999", "ref_not_found"),
        ("snapshot\nclick id=cart\nclick @e1", "ref_expired"),
        (
            '# agent-device:target-v1 {"role":"button","label":"Buy","verification":"verified"}\n'
            "click id=submit",
            "identity_mismatch",
        ),
        (
            '# agent-device:target-v1 {"role":"button","verification":"unverifiable"}\n'
            "click id=submit",
            "identity_unverifiable",
        ),
    ],
)
def test_steps_that_fail(bench, fails, step, reason):
    bench.play("open shop://controls")
    assert fails(StepError, step).reason == reason
    assert "Submit" not in bench.taps()


def test_only_the_tapped_field_is_focused(bench, fails):
    bench.play("open shop://fields")
    assert fails(StepError, "is focused id=name").reason == "predicate_failed"
    bench.play("press id=name\nis focused id=name")
    assert fails(StepError, "is focused id=plain").reason == "predicate_failed"


def test_a_tree_that_is_cut_off_does_not_prove_absence(bench, fails):
    bench.play("open shop://nodes?depth=200")
    assert "depth limit" in fails(StepError, "is absent id=target").message


def test_a_ref_names_an_element_of_the_last_snapshot(bench):
    lines = bench.play("open shop://twins\nsnapshot -i").splitlines()
    ref = next(line.split()[0] for line in lines if "second" in line)
    bench.play(f"wait {ref}\nis visible {ref}\nclick {ref}~s1\nwait 'Deleted the second'")
    assert bench.taps() == ["Delete"]


def test_scrolling(bench, fails):
    bench.play("open shop://orders\nscroll down --until 'label=\"Order 25\"'")
    assert "Order 25" in bench.app()["texts"]
    bench.play("scroll top")
    assert "Order 1" in bench.app()["texts"]
    bench.play("scroll down --pixels 400")
    assert "Order 1" not in bench.app()["texts"]
    assert "after 1 scroll" in str(fails(StepError, "scroll down 0.1 --until id=no --max-passes 1"))
    assert "end of the content" in str(fails(StepError, "scroll down --until id=no"))
    assert "Order 30" in bench.app()["texts"]


def test_a_tap_after_a_fling_waits_for_the_list_to_stop(phone, platform):
    path = {"android": "500 1500 500 1300", "ios": "180 550 180 475"}[platform]
    phone.play(f"open shop://orders\nswipe {path}\npress 'label=\"Order 10\"'")
    assert phone.taps() == ["Order 10"]


@pytest.mark.parametrize(
    ("step", "seen"),
    [
        ("swipe 200 800 200 200", "fingers=1 dx=0 dy=-600"),
        ("swipe 200 800 200 200 150 --count 2 --pattern ping-pong", "dx=0 dy=600"),
        ("gesture pan 140 500 200 0 100 --pointer-count 2", "fingers=2 dx=200"),
        ("gesture fling left 380 500 300 80", "dx=-300"),
        ("gesture swipe right", "right"),
        ("gesture pinch 2", "scale=2.0"),
        ("gesture pinch 0.5 230 500", "scale=0.5"),
        ("gesture rotate 45", "degrees=45"),
        ("gesture transform 200 500 0 0 1.5 -30 100", "scale=1.5 degrees=-30"),
        ("gesture tap 100 500 300 500", "fingers=2"),
        ("gesture drag id=title id=pad 50 100", "fingers=1 dx=0"),
    ],
)
def test_gestures(bench, step, seen):
    bench.play(f"open shop://gestures\n{step}")
    assert seen in " ".join(bench.app()["texts"])


def test_what_a_phone_cannot_do_sends_nothing(bench, fails):
    bench.play("open shop://gestures")
    assert "leaves the screen" in str(fails(InvalidArgsError, "gesture pan 500 900 9000 0"))
    fails(UnsupportedError, "click id=pad --button secondary")
    assert bench.control("inputs") == []
