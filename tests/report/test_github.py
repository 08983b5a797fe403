import re

import pytest

from pytest_mobsmoke.report.github import annotations, write_job_summary
from tests.report import runs


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))


def test_failures_are_annotated_on_their_line_relative_to_the_workspace(tmp_path):
    run = runs.green(runs.flaky(), runs.result("login"), runs.typo(), runs.crash())
    assert [line.split(",title=")[0] for line in annotations(run, tmp_path / "app")] == [
        "::error file=app/smoke/typo.ad,line=3",
        "::error file=app/smoke/pay.ad,line=2",
        "::warning file=app/smoke/orders.ad,line=3",
    ]


def test_a_flow_outside_the_workspace_is_annotated_without_a_file(tmp_path):
    [line] = annotations(runs.green(runs.crash()), tmp_path.parent)
    assert line.startswith("::error title=smoke/pay.ad%3A%3Apay[Pixel_8]::app crashed")


def test_hostile_text_stays_inside_its_command(tmp_path):
    lines = annotations(runs.hostile(",line=9" + runs.HOSTILE), tmp_path)
    assert len(lines) == 6
    for line in lines:
        assert line.isprintable()
        assert re.match(r"::(error|warning) (file=[^,:]+,line=[123],)?title=[^,:]+::", line)
        assert "%250A" in line


def test_the_job_summary_is_appended_and_holds_no_foreign_markup(tmp_path):
    path = tmp_path / "summary.md"
    path.write_text("earlier\n")
    write_job_summary(runs.hostile(), path)
    text = path.read_text(encoding="utf-8")
    assert text.startswith("earlier\n\n### mobsmoke: FAILED\n")
    bare = re.sub(r"\\.", "", text)
    assert not set(bare) & set("<>[]&")
    assert [line.count("|") for line in bare.splitlines() if "|" in line] == [7] * 6


def test_the_job_summary_of_a_huge_run_stays_under_githubs_limit(tmp_path):
    run = runs.green(
        *(runs.result(f"f{n}", outcome="failed", message="x" * 900) for n in range(2000))
    )
    write_job_summary(run, tmp_path / "summary.md")
    text = (tmp_path / "summary.md").read_text()
    assert len(text) < 2**20
    assert "and 1950 more" in text
