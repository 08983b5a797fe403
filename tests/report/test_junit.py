from dataclasses import replace
from pathlib import Path

import pytest
import xmlschema
from junitparser.xunit2 import JUnitXml

from pytest_mobsmoke.core.records import Result, Run
from pytest_mobsmoke.report.junit import (
    attachment_lines,
    clear_junit,
    junit_properties,
    write_junit,
)
from tests.report import runs


@pytest.fixture(scope="module")
def schema():
    return xmlschema.XMLSchema(Path(__file__).with_name("xunit.xsd"))


def cases(files):
    return {case.name: case for f in files for suite in JUnitXml.fromfile(f) for case in suite}


@pytest.mark.parametrize("make", [runs.every_outcome, runs.hostile, runs.green, Run])
def test_files_keep_to_the_jenkins_rules_and_state_true_counts(make, schema, tmp_path):
    files = write_junit(make(), tmp_path / "out/smoke.xml")
    assert files
    assert sorted(files) == sorted((tmp_path / "out").iterdir())
    for file in files:
        schema.validate(file)
        [suite] = JUnitXml.fromfile(file)
        stated = (suite.tests, suite.failures, suite.errors, suite.skipped)
        suite.update_statistics()
        assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)


def test_each_outcome_shows(tmp_path):
    files = write_junit(runs.every_outcome(), tmp_path / "smoke.xml", tmp_path)
    assert [file.name for file in files][:2] == ["smoke-Pixel_8.xml", "smoke-iPhone_16.xml"]
    found = cases(files)
    assert found["orders[Pixel_8]"].is_passed
    assert "Sing in" in found["orders[Pixel_8]"].flaky_failures()[0].message
    typo = found["typo[Pixel_8]"]
    assert "smoke/typo.ad:3" in typo.result[0].text
    assert [retry.message for retry in typo.rerun_failures()] == ["the app did not open"]
    shot = tmp_path / "Pixel_8/smoke-typo/attempt-1/screenshot.png"
    assert f"[[ATTACHMENT|{shot}]]" in typo.system_out.splitlines()
    assert found["pay[Pixel_8]"].result[0].type == "crash"
    assert found["search[Pixel_8]"].result[0].message == "not run: stopped by --mob-fail-fast"
    assert found["login[Pixel_8]::late"].is_failure
    assert "pid 4242" in found["device[Tablet]"].result[0].message
    assert "health: not_checked" in found["orders[iPhone_16]"].system_out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"interrupted": True, "ok": False}, "interrupted"),
        ({"ok": False}, "outside its device tests"),
        ({"results": [Result("bad.ad::bad", "bad.ad::bad", "", "error", "no verb")]}, "no verb"),
        ({"results": [Result("a.ad::a", "a.ad::a", "unlisted", "failed", "broke")]}, "broke"),
    ],
)
def test_a_failure_with_no_device_is_a_failing_case(change, message, tmp_path):
    write_junit(replace(runs.green(), **change), tmp_path / "smoke.xml")
    [case] = cases([tmp_path / "smoke-run.xml"]).values()
    assert case.is_error or case.is_failure
    assert message in case.result[0].message


def test_a_rerun_removes_our_stale_files_and_keeps_all_others(tmp_path):
    write_junit(replace(runs.every_outcome(), interrupted=True), tmp_path / "smoke.xml")
    [other_job] = write_junit(runs.green(), tmp_path / "smoke-ios.xml")
    own = tmp_path / "smoke-notes.xml"
    own.write_text("<testsuites/>")
    [fresh] = write_junit(runs.green(), tmp_path / "smoke.xml")
    assert set(tmp_path.iterdir()) == {fresh, other_job, own}
    clear_junit(tmp_path / "smoke.xml")
    assert set(tmp_path.iterdir()) == {other_job, own}


def test_devices_with_like_names_get_a_file_each(tmp_path):
    names = ["run", "RUN", "a:b", "a/b", "../up"]
    run = Run([replace(runs.PIXEL, id=name, name=name) for name in names], interrupted=True)
    files = write_junit(run, tmp_path / "smoke.xml")
    assert len({file.name.lower() for file in files}) == 6
    assert {file.parent for file in files} == {tmp_path}


def test_a_device_cannot_forge_an_attachment(tmp_path):
    files = write_junit(runs.hostile("\n[[ATTACHMENT|/etc/passwd]]\n"), tmp_path / "smoke.xml")
    login = next(iter(cases(files).values()))
    assert "/etc/passwd" in login.system_out
    assert "[[ATTACHMENT|" not in login.system_out


def test_properties_and_attachments_for_pytests_own_file():
    result, folder = runs.crash(), Path("results").absolute()
    shot = str(folder / result.attempts[0].artifacts["screenshot"])
    assert {
        ("device", "emulator-5554"),
        ("health", "failed"),
        ("finding", "failure: crash: IllegalStateException: no cart"),
        ("attachment", shot),
    } <= set(junit_properties(result, folder))
    assert attachment_lines(result, folder).splitlines()[0] == f"[[ATTACHMENT|{shot}]]"
    assert "flaky" in dict(junit_properties(runs.flaky(), folder))
