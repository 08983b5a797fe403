"""Splitting a run over several jobs."""

import json
import re

from junitparser import JUnitXml

from pytest_mobsmoke.cli.main import main
from pytest_mobsmoke.core.records import Shard
from pytest_mobsmoke.runner.shards import deal
from tests.support.apks import apk
from tests.support.runs import MISSING, WELCOME

LAB_SPEC = "android=3"
IDLE = ("mobsmoke::idle", "error")


def merged(project, out, *folders):
    """The status, and each test's outcome in the JSON, the JUnit file and the page."""
    out = project.path / out
    status = main(["merge", *(str(project.path / each) for each in folders), "--out", str(out)])
    results = json.loads((out / "results.json").read_text())["results"]
    (xml,) = out.glob("*.xml")
    cases = [case for suite in JUnitXml.fromfile(str(xml)) for case in suite]
    return (
        status,
        sorted((each["name"], each["outcome"]) for each in results),
        sorted((re.sub(r"-?virtual-android-\d", "", c.name), c.is_passed) for c in cases),
        set(re.findall(r"smoke/\w\.ad", (out / "index.html").read_text())),
    )


def test_three_shards_on_unlike_devices_equal_one_whole_run(project, lab):
    project.flows(**dict.fromkeys("abce", WELCOME), d=MISSING)
    project.write(
        "test_a.py",
        "import pytest\n@pytest.mark.parametrize('n', [1, 2])\ndef test_a(mob_device, n): ...",
    )

    def run(number, folder, *more):
        device = f"--mob-devices=virtual-android-{number}"
        return project.run(device, "--mob-health=off", f"--mob-artifacts={folder}", *more)

    run(1, "whole")
    shards = [
        run(1, "s1", "--mob-shard=1/3", "-p", "randomly"),
        run(2, "s2", "--mob-shard=2/3", "-n1"),
        run(3, "s3", "--mob-shard=3/3"),
    ]
    names = [sorted(name[0] for name in shard.outcomes) for shard in shards]
    assert names == [["a", "d", "t"], ["b", "e"], ["c", "t"]]
    whole = merged(project, "one", "whole")
    assert (whole[0], len(whole[1])) == (1, 7)
    assert merged(project, "three", "s1", "s2", "s3") == whole
    assert list(run(1, "again", "--mob-shard=1/3", "--lf").outcomes) == ["d[virtual-android-1]"]
    empty = run(1, "empty", "--mob-shard=9/9")
    assert (empty.status, (project.path / "empty/results.json").is_file()) == (0, True)


def test_a_flow_that_is_dealt_to_the_other_platforms_job_fails_the_merge(project, start_lab):
    start_lab("android=1,ios=1")
    project.flows(a="context platform=ios\n" + WELCOME, b=WELCOME)
    for platform, index in (("android", 1), ("android", 2), ("ios", 2)):
        job = (f"--mob-platform={platform}", f"--mob-shard={index}/2")
        folder = f"--mob-artifacts={platform}{index}"
        assert project.run(*job, folder, "--mob-health=off").status == 0
    status, results, *_ = merged(project, "mixed", "android1", "ios2")
    assert (status, results[:2]) == (1, [IDLE, ("smoke/a.ad::a", "failed")])
    status, results, *_ = merged(project, "alike", "android1", "android2")
    assert (status, results[0]) == (0, ("smoke/a.ad::a", "skipped"))


def test_shards_with_no_device_test_fail_the_merge_as_a_whole_run_does(project, lab):
    project.write("test_unit.py", "def test_unit(): ...")
    device = "--mob-devices=virtual-android-1"
    assert project.run(device).status == 1
    for index in (1, 2):
        assert (
            project.run(device, f"--mob-shard={index}/2", f"--mob-artifacts=s{index}").status == 0
        )
    assert merged(project, "out", "s1", "s2")[:2] == (1, [IDLE])


def test_shards_of_different_builds_or_set_ups_are_refused(project, lab, capsys):
    project.flows(a=WELCOME, b=WELCOME)
    project.write("shared/_before.ad", WELCOME)
    project.ini(mob_before="shared/_before.ad", mob_health="off", mob_devices="virtual-android-1")
    for name in "12":
        (project.path / f"{name}.apk").write_bytes(apk(name=name))

    def shard(index, build=1):
        job = f"--mob-shard={index}/2", f"--mob-artifacts=s{index}", f"--mob-install={build}.apk"
        return project.run(*job, "-n0").status

    def refusal():
        folders = (str(project.path / name) for name in ("s1", "s2"))
        assert main(["merge", *folders, "--out", str(project.path / "out")]) == 1
        assert not (project.path / "out/results.json").exists()
        return capsys.readouterr().err

    assert (shard(1), shard(2)) == (0, 0)
    assert merged(project, "out", "s1", "s2")[0] == 0
    assert shard(2, build="gone") == 4
    assert "s2 holds no results.json" in refusal()
    assert shard(2, build=2) == 0
    assert "different builds of com.example.shop on android: 1 (7) and 2 (7)" in refusal()
    for file, first in (("conftest.py", 2), ("shared/_before.ad", 1)):
        with (project.path / file).open("a") as changed:
            changed.write("# changed\n")
        assert shard(first) == 0
        assert "ran different flows" in refusal()
        assert shard(3 - first) == 0


def test_an_ordered_list_is_dealt_as_one():
    groups = {"a": "", "b": "list", "c": "", "d": "list", "e": ""}
    assert [deal(Shard(index, 2), groups) for index in (1, 2)] == [{"a", "c"}, {"b", "d", "e"}]


def test_pytest_split_is_refused_and_pointed_to_shards(project, lab):
    project.flows(a=WELCOME, b=WELCOME)
    outcome = project.run("-ppytest-split", "--splits=2", "--group=1", "--mob-devices=all")
    assert outcome.status != 0
    assert "--mob-shard" in outcome.output
