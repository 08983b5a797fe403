from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_mobsmoke.core.records import Finding, Health, Result, Run
from pytest_mobsmoke.report import terminal
from pytest_mobsmoke.report.columns import width, wrap
from tests.report import runs

FOLDER = Path("results")


def row_of(run, name="Pixel_8"):
    return " ".join(next(x for x in terminal.summary_lines(run) if x.startswith(name)).split())


def test_header_names_each_device_and_says_which_are_virtual():
    assert terminal.header_line([runs.PIXEL, runs.IPHONE]) == (
        "mobsmoke: Pixel_8 (emulator-5554, Android 15), iPhone_16 (6C1F2A3B, iOS 18.2, virtual)"
    )
    assert "virtual, not real devices: iPhone_16" in terminal.summary_lines(runs.every_outcome())
    assert "virtual" not in "".join(terminal.summary_lines(runs.green()))


def test_a_failure_shows_the_first_attempt_and_the_files_of_all():
    result = runs.typo()
    lines = terminal.failure_text(result, FOLDER).splitlines()
    assert lines[:3] == [result.message, "", "smoke/typo.ad:3"]
    assert [line for line in lines if line.startswith(">")] == ['> 3 | press label="Sing in"']
    assert 'expected:  one element with label="Sing in" within 5 s' in lines
    assert 'nearest:   label="Sign in"' in lines
    assert any(line.startswith("on screen:") and "Welcome" in line for line in lines)
    assert "attempt 2: smoke/typo.ad:1 the app did not open" in lines
    for attempt in result.attempts:
        assert f"  screenshot {FOLDER / attempt.artifacts['screenshot']}" in lines


def test_a_crash_shows_its_trace_also_under_a_python_traceback():
    result = runs.crash()
    health = terminal.health_text(result, FOLDER)
    assert "Checkout.kt:41" in health
    assert "(after smoke/pay.ad:2)" in health
    assert terminal.failure_text(result, FOLDER) == f"{result.message}\n\n{health}"
    assert terminal.health_text(runs.result("login")) == ""


def test_a_long_trace_is_cut_but_keeps_its_root_cause():
    result = runs.crash()
    result.health.findings[0].trace = "\tat frame\n" * 500 + "Caused by: disk full\n\tat Db.save"
    text = terminal.health_text(result)
    assert "(440 more lines in the HTML report)\n  | Caused by: disk full\n  | \tat Db.save" in text


def test_step_times_cover_each_attempt_and_name_fragments():
    result = runs.flaky()
    result.attempts[1].steps[0].path = "smoke/_open.ad"
    lines = [" ".join(line.split()) for line in terminal.step_times(result).splitlines()]
    assert lines[3:6] == [
        '5010 ms line 3 press label="Sing in" FAILED',
        "attempt 2:",
        "612 ms smoke/_open.ad:1 open com.example.shop",
    ]


def test_a_green_run_is_only_the_table():
    assert terminal.summary_lines(runs.green()) == [
        "device   passed  failed  not run  health  status",
        "Pixel_8       1       0        0  ok      ok",
    ]


MISSED = Health("not_checked", unchecked=["no node"])


@pytest.mark.parametrize(
    ("healths", "cell"),
    [
        ([Health("off")], "off"),
        ([MISSED], "not checked (no node)"),
        ([MISSED, Health("off")], "not checked (no node)"),
        ([Health("ok"), MISSED], "ok; 1 of 2 not checked (no node)"),
        ([Health("ok"), Health("off")], "ok; 1 of 2 not checked"),
        ([Health("ok", [Finding("warning", "died", "killed")])], "1 warning"),
    ],
)
def test_health_is_ok_only_as_far_as_it_was_checked(healths, cell):
    run = runs.green(*(runs.result("login", health=health) for health in healths))
    assert row_of(run) == f"Pixel_8 {len(healths)} 0 0 {cell} ok"


def test_a_device_that_only_skipped_claims_no_health():
    assert row_of(runs.green(runs.result("a", outcome="skipped"))) == "Pixel_8 0 0 0 - ok"


def test_remarks_follow_the_table_and_repeats_are_folded():
    run = runs.every_outcome()
    run.results += [runs.result(f"f{n}", notes=["old mob"]) for n in range(40)]
    run.results.append(Result("mobsmoke::probe", "mobsmoke::probe", "", "error", "wrong cookie"))
    text = " ".join(" ".join(terminal.summary_lines(run)).split())
    for expected in [
        "flaky: Pixel_8, smoke/orders.ad: passed on attempt 2; first failure: nothing matches",
        "blocked: Tablet: held by pid 4242",
        "lost: R58M12: the device went away",
        "faults of the run: wrong cookie Pixel_8, smoke/login.ad: late finding",
        "warnings: iPhone_16, smoke/login.ad: killed in the background",
        "smoke/f2.ad and 37 more: old mob",
    ]:
        assert expected in text
    assert text.count("old mob") == text.count("pid 4242") == 1


AWKWARD = st.lists(
    st.sampled_from(["注文", "::", " ", "\n", "e\u0301", "😀", "W" * 37, "##[", "\x1b", "\t"]),
    max_size=25,
).map("".join)


@settings(max_examples=40)
@given(AWKWARD)
def test_the_summary_fits_80_columns(text):
    assert max(map(width, terminal.summary_lines(runs.hostile(text)))) <= 80


@given(AWKWARD, st.integers(2, 40))
def test_wrapping_loses_only_spaces(text, columns):
    rows = wrap(text, columns)
    assert max(map(width, rows)) <= columns
    assert "".join(rows).replace(" ", "") == text.replace(" ", "")


def test_wide_names_keep_the_columns_aligned():
    devices = [replace(runs.PIXEL, name="注文の端末"), replace(runs.HELD, name="x" * 90 + "_2")]
    lines = terminal.summary_lines(Run(devices))
    assert width("注文") == 4
    assert width(lines[1]) == width(lines[2])
    assert "_2 " in lines[2]


def test_hostile_text_commands_neither_the_terminal_nor_ci():
    run = runs.hostile()
    texts = [terminal.header_line(run.devices), *terminal.summary_lines(run)]
    for result in run.results:
        texts += [terminal.failure_text(result, FOLDER), terminal.step_times(result)]
    text = "\n".join(texts)
    assert "forged" in text
    assert text.replace("\n", "").replace("\t", "").isprintable()
    assert not [line for line in text.splitlines() if line.lstrip().startswith("::")]
    assert "##[" not in text
    assert "[[ATTACHMENT|" not in text
