import json
import shutil
import tracemalloc
from copy import deepcopy
from dataclasses import asdict, replace
from pathlib import Path

import pytest
from junitparser import JUnitXml

from pytest_mobsmoke.cli.main import main
from pytest_mobsmoke.core.records import Attempt, Build, Result, Run, Shard, StepRecord
from pytest_mobsmoke.report.html import write_html
from pytest_mobsmoke.report.json_report import read_json, write_json
from tests.report import runs
from tests.report.browser import write_evidence

NAMES = [f"smoke/{flow}.ad::{flow}" for flow in "abc"]
BAD = ("failed", "error")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def job(folder, run):
    write_evidence(run, Path(folder))
    write_json(run, Path(folder, "results.json"))
    return folder


def shard(index, *results, devices=(runs.PIXEL,), folder=None, **changes):
    own = replace(Shard(index, 3, NAMES, [NAMES[index - 1]], "abc"), **changes)
    results = list(results) or [runs.result("abc"[index - 1], devices[0])]
    return job(folder or f"jobs/{index}", Run(list(devices), results, shard=own))


def merged(*paths):
    status = main(["merge", *paths, "--out", "out"])
    report = json.loads(Path("out/results.json").read_bytes())
    suites = JUnitXml.fromfile("out/junit.xml")
    assert report["ok"] == (status == 0) == (suites.failures + suites.errors == 0)
    assert report["ok"] == ("<h1>Run passed" in Path("out/index.html").read_text(encoding="utf-8"))
    return report


def failures(report):
    return {each["name"]: each["message"] for each in report["results"] if each["outcome"] in BAD}


def test_shards_merge_into_the_reports_of_one_whole_run():
    pixel = replace(runs.PIXEL, builds=[Build("com.example.shop", "1.4")])
    results = [runs.result("a"), runs.typo("b"), runs.result("c")]
    whole = Run([pixel], deepcopy(results), ok=False)
    job("whole", whole)
    write_html(whole, Path("whole/index.html"))
    for index, result in enumerate(results, 1):
        shard(index, result, devices=[pixel])
    Path("jobs/2/notes.txt").write_text("kept")
    for _ in range(2):  # The second merge replaces the first.
        assert merged("jobs/3", "jobs/1", "jobs/2") | {"merged": False} == json.loads(
            Path("whole/results.json").read_bytes()
        )
    assert Path("out/index.html").read_bytes() == Path("whole/index.html").read_bytes()
    assert all(Path("out", file).is_file() for file in results[1].files)
    assert Path("out/notes.txt").read_text() == "kept"
    assert not list(Path("out").rglob("*-2.*"))
    assert '"build" value="com.example.shop 1.4"' in Path("out/junit.xml").read_text()


def test_a_checkout_that_was_the_artifacts_folder_is_not_copied():
    folder = Path(job("checkout", runs.green(result := runs.typo("a"))))
    for name in (result.path, "keystore.properties"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("theirs")
    merged("checkout")
    assert all(Path("out", file).is_file() for file in result.files)
    assert not any(Path("out", name).exists() for name in ("smoke", "keystore.properties"))


def test_out_never_takes_the_place_of_a_job_or_hides_one():
    job("jobs/green", runs.green())
    assert main(["merge", "jobs/green", "--out", "jobs"]) == 0
    red = Path(job("jobs/red", replace(runs.green(), ok=False)), "results.json")
    before = red.read_bytes()
    assert main(["merge", "jobs", "--out", "jobs/red"]) == 1
    assert red.read_bytes() == before
    assert not merged("jobs")["ok"]
    assert main(["merge", "jobs/green", "jobs/absent", "--out", "jobs"]) == 1
    assert not Path("jobs/results.json").exists()


def test_a_missing_shard_fails():
    assert failures(merged(shard(1), shard(3))) == {
        "mobsmoke::shard-2": "the results of shard 2/3 are missing"
    }
    shard(2)
    assert merged("jobs")["ok"]


def test_shards_that_are_there_are_not_called_missing_beside_a_doubled_one():
    job("jobs/again", Run(shard=Shard(2, 3, NAMES, NAMES[1:2], "abc")))
    report = merged(shard(1), shard(2), shard(3), "jobs/again")
    assert failures(report)["mobsmoke::shard-1"].startswith(
        "shard 1/3 came from 1 job, and shard 2/3 from 2"
    )


def test_every_report_in_a_folder_counts_once():
    shutil.copy(Path(job("jobs/mobsmoke-results", runs.green()), "results.json"), "jobs/run.json")
    write_json(runs.green(runs.result("other")), Path("jobs/other.json"))
    assert len(merged("jobs")["results"]) == 2


def test_a_test_that_ran_nowhere_fails_until_a_job_runs_it():
    shard(1)
    shard(2, Result(NAMES[1], NAMES[1], "", "skipped", "no ios device", no_device=True))
    job("jobs/3", Run([runs.PIXEL], shard=Shard(3, 3, NAMES, NAMES[2:], "abc")))
    assert list(failures(merged("jobs"))) == NAMES[1:]
    for index in (1, 2):
        shard(index, devices=[runs.IPHONE], folder=f"ios/{index}")
    assert list(failures(merged("jobs", "ios"))) == [NAMES[2], "mobsmoke::shard-3"]
    shard(3, devices=[runs.IPHONE], folder="ios/3")
    assert [each["outcome"] for each in merged("jobs", "ios")["results"]] == ["passed"] * 4


@pytest.mark.parametrize(("platform", "failed"), [("android", []), ("ios", [NAMES[1]])])
def test_one_platform_excuses_a_skip_only_if_every_job_asked_for_it(platform, failed):
    skip = Result(NAMES[1], NAMES[1], "", "skipped", "for ios", no_device=True)
    shard(1, platform=platform)
    shard(2, skip, platform="android")
    shard(3, platform="android")
    report = merged("jobs")
    assert (list(failures(report)), len(report["results"])) == (failed, 3)


def test_shards_that_skipped_everything_fail_together():
    for index, flow in enumerate("abc", 1):
        shard(index, runs.result(flow, outcome="skipped"))
    assert list(failures(merged("jobs"))) == ["mobsmoke::idle"]
    shard(1)
    assert merged("jobs")["ok"]


@pytest.mark.parametrize("change", [{"ok": False}, {"ok": False, "interrupted": True}])
def test_a_job_that_failed_with_no_failed_result_fails_the_merge(change):
    job("red", replace(runs.green(), **change))
    assert "red" in failures(merged(job("green", runs.green()), "red"))["mobsmoke::run"]


def test_an_interrupted_job_fails_the_merge_though_another_ran_its_failed_test():
    unplaced = Result(NAMES[0], NAMES[0], "", "failed", "no android device", no_device=True)
    job("red", Run([runs.IPHONE], [unplaced], interrupted=True, ok=False))
    assert not merged(job("green", runs.green(runs.result("a"))), "red")["ok"]


def test_the_steps_of_more_jobs_take_no_more_memory():
    def peak(*jobs):
        tracemalloc.start()
        try:
            assert main(["merge", *jobs, "--out", "out"]) == 1
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    for name in "abcd":
        results = [runs.typo(f"{name}{number}") for number in range(20)]
        for result in results:
            result.attempts[0].steps[0].text = result.name * 5000
        write_json(runs.green(*results), Path(name, "results.json"))
    merged("a")  # The libraries are imported by now.
    assert peak(*"abcd") < 1.5 * peak("a")


def test_a_step_names_the_copy_of_its_tree():
    for name in ("one", "two"):
        result = runs.crash()
        (attempt,) = result.attempts
        attempt.trace_file = attempt.steps[1].tree = attempt.artifacts["log"]
        Path(job(name, runs.green(result)), attempt.trace_file).write_text(name)
    trees = [each["steps"][1]["tree"] for each in merged("one", "two")["results"]]
    assert [Path("out", tree).read_text() for tree in trees] == ["one", "two"]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: shard(2, digest="xyz"), "different flows"),
        (lambda: shard(2, count=2), "different splits: shard 1/3 and shard 2/2"),
        (lambda: shard(2, tests=NAMES[:2]), "only one of them knows smoke/c.ad::c"),
        (lambda: shard(1, folder="again"), "both shard 1/3"),
        (lambda: job("whole", runs.green()), "and a whole run"),
        (lambda: "absent", "there is no absent"),
        (lambda: Path("empty").mkdir() or "empty", "holds no results.json"),
        (lambda: Path(shard(2), "results.json").write_text('{"sch') and "jobs", "not a whole"),
        (lambda: Path("new.json").write_text('{"schema": 2}') and "new.json", "has schema 2"),
        (lambda: shard(2, folder="out"), "holds a job's results"),
    ],
)
def test_what_is_not_one_run_is_refused_and_nothing_is_written(other, message, capsys):
    paths = [shard(1), other()]
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert main(["merge", *paths, "--out", "out"]) == 1
    assert message in capsys.readouterr().err
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


@pytest.mark.parametrize(
    ("where", "value"),
    [
        ("started", None),
        ("started", "\ud800"),
        ("ms", "12"),
        ("ms", 10**400),
        ("interrupted", "no"),
        ("shard.index", "2"),
        ("shard.index", 4),
        ("shard.count", 10**7),
        ("shard.own", ""),
        ("devices.0.name", 5),
        ("devices.0.status", "gone"),
        ("results", {}),
        ("results.0.name", None),
        ("results.0.no_device", "false"),
        ("results.0.attempts", None),
        ("results.0.artifacts", []),
        ("results.0.artifacts.log", 5),
        ("results.0.health.status", "fine"),
        ("results.0.failure.near.0.box", [float("nan")] * 4),
        ("results.0.failure.near.0.box", [0.5]),
        ("results.0.steps", ""),
        ("results.0.steps.0.ms", "1"),
        ("results.0.steps.0.status", "fine"),
        ("results.0.steps.0.via", [1]),
        ("results.0.steps.0.tree", {}),
    ],
    ids=lambda each: ascii(each)[:40],
)
def test_a_report_with_a_wrong_value_is_refused(where, value, capsys):
    report = Path(shard(2, runs.typo("b")), "results.json")
    inner = document = json.loads(report.read_bytes())
    *keys, last = (int(key) if key.isdigit() else key for key in where.split("."))
    for key in keys:
        inner = inner[key]
    inner[last] = value
    report.write_text(json.dumps(document))
    assert main(["merge", shard(1), "jobs/2", shard(3), "--out", "out"]) == 1
    assert f"{report} is not a whole mobsmoke report" in capsys.readouterr().err
    assert not Path("out").exists()


def test_like_names_in_two_jobs_keep_their_own_devices_and_files():
    older = replace(runs.PIXEL, os_version="12")
    job("one", runs.green(runs.typo()))
    job("two", Run([older], [runs.typo()]))
    Path("two", runs.typo().files[0]).write_text("the older one's")
    Path("out").mkdir()
    Path("out/junit.xml").write_text("mine")
    assert main(["merge", "one", "two", "--out", "out"]) == 1
    run = read_json(Path("out/results.json"))
    assert [result.device for result in run.results] == [device.id for device in run.devices]
    assert len({device.id for device in run.devices}) == 2
    assert [device.name for device in run.devices] == ["Pixel_8", "Pixel_8@job2"]
    assert Path("out", run.results[1].files[0]).read_text() == "the older one's"
    assert Path("out", run.results[0].files[0]).read_bytes().startswith(b"\x89PNG")
    assert Path("out/junit.xml").read_text() == "mine"


def test_nothing_outside_a_jobs_folder_is_copied():
    Path("private.txt").write_text("private")
    result = runs.crash()
    job("one", runs.green(result))
    Path("one/link.txt").symlink_to("../private.txt")
    result.attempts[0].artifacts |= {"up": "../private.txt", "link": "link.txt"}
    write_json(runs.green(result), Path("one/results.json"))
    assert list(merged("one")["results"][0]["artifacts"]) == ["screenshot", "log"]
    assert not any(file.read_bytes() == b"private" for file in Path("out").rglob("*.txt"))


def test_a_report_of_version_0_2_0_opens_whole():
    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return all(holds(*pair) for pair in zip(new, old, strict=True))
        return new == old

    released = Path(shutil.copy(Path(__file__).with_name("released.json"), "run.json"))
    write_evidence(read_json(released), Path("mobsmoke-results"))
    report = merged("run.json")
    assert holds(report, json.loads(released.read_bytes()))
    assert [step["status"] for step in report["results"][1]["steps"]] == ["passed", "failed"]


@pytest.mark.parametrize("make", [runs.every_outcome, runs.hostile])
def test_a_report_reads_back_as_it_was_written(make):
    write_json(make(), Path("first.json"))
    write_json(read_json(Path("first.json")), Path("second.json"))
    assert Path("second.json").read_bytes() == Path("first.json").read_bytes()


def test_every_field_of_a_step_is_written_and_read():
    step = StepRecord(1, "a", "b", 2, "skipped", "c", "d", 3, ["e"], "f", "g")
    write_json(runs.green(runs.result("a", attempts=[Attempt(1, steps=[step])])), Path("run.json"))
    assert json.loads(Path("run.json").read_bytes())["results"][0]["steps"] == [
        asdict(step) | {"ok": True}
    ]
    assert read_json(Path("run.json")).results[0].attempts[0].steps == [step]
