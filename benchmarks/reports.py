"""The trace, the page, the picture comparison and merging."""

import io
import itertools
from dataclasses import replace
from pathlib import Path

from PIL import Image

from benchmarks.flows import SHOP, TWELVE_STEPS, project
from benchmarks.measure import heading, interleaved, mobsmoke_job, pytest_job, row, timed
from benchmarks.rig import HEALTH_OFF
from pytest_mobsmoke.core.records import Run, Shard
from pytest_mobsmoke.report.html import write_html
from pytest_mobsmoke.report.json_report import read_json, write_json
from pytest_mobsmoke.screen.pictures import compare
from tests.report import runs
from tests.report.browser import chromium
from tests.report.pictures import screen, with_noise
from tests.support.labs import running_lab

ROOT = str(Path(__file__).parents[1])


def run(folder, rounds):
    heading("Work", "Result")
    _pictures(rounds)
    _page(folder, rounds)
    _merge(folder, rounds)
    with running_lab():
        _passing_run(folder, rounds)
        _long_flow(folder)


def _pictures(rounds):
    def phone(word="paid", **changes):
        return screen(word, size=(1080, 2400), font_size=42, **changes)

    baseline = phone()
    for name, other in {
        "noise": with_noise(baseline),
        "one changed word": phone("void"),
        "all text anti-aliased anew": phone(shift=0.5),
        "every pixel changed": Image.new("RGB", baseline.size, "teal"),
    }.items():
        times = timed(rounds * 3, lambda other=other: compare(baseline, other))
        row(f"Compare 1080x2400 pictures, {name}", times)
    baseline.save(png := io.BytesIO(), "PNG")
    row("Decode one of them", timed(rounds * 3, lambda: Image.open(png).convert("RGB")))


def _results(count, start=0):
    """Twelve steps each, and one test in ten fails twice."""
    results = runs.large(count, start).results
    for result in results:
        for attempt in result.attempts:
            attempt.steps = attempt.steps * 4
    return results


def _page(folder, rounds):
    run = Run([runs.PIXEL, runs.IPHONE], _results(5000), ok=False)
    path = folder / "page/index.html"
    row("Write a page of 5,000 results", timed(rounds, lambda: write_html(run, path)))
    with chromium() as browser:
        page = browser.new_page()

        def show():
            page.goto("about:blank")
            page.goto(path.as_uri())
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

        row(f"Open its {path.stat().st_size / 1e6:.0f} MB in Chromium", timed(rounds, show))


def _merge(folder, rounds, shards=20, size=1000):
    parts = [_results(size, index * size) for index in range(shards)]
    names = sorted({result.name for part in parts for result in part})
    picture = folder / "picture.png"
    screen("paid", size=(360, 800)).save(picture)
    files = 0
    for index, results in enumerate(parts, 1):
        job = folder / "jobs" / str(index)
        shard = Shard(index, shards, names, sorted({result.name for result in results}))
        write_json(Run([runs.PIXEL, runs.IPHONE], results, shard=shard), job / "results.json")
        for file in (job / path for result in results for path in result.files):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.hardlink_to(picture)  # Quicker to make and to delete than a copy.
            files += 1
    outs = (f"merged-{number}" for number in itertools.count())

    def merge(run=lambda job: job()):
        out = next(outs)
        outcome = run(replace(mobsmoke_job(folder, "merge", "jobs", "--out", out), status=1))
        assert (folder / out / "index.html").is_file()  # A refusal has the same status.
        return outcome

    # Sampling memory takes processor time, so it has a run of its own.
    times, peaks = timed(rounds, merge, warm_up=False), merge(lambda job: job.peaks())
    row(
        f"Merge {shards} shards of {size:,} results, with {files:,} files",
        f"{times}, {max(peaks):.0f} MB",
    )


def _passing_run(folder, rounds, count=10):
    path = project(folder / "flows", [TWELVE_STEPS], count)
    jobs = (pytest_job(path, HEALTH_OFF, f"--mob-trace={kind}") for kind in ("off", "trees"))
    off, trees = interleaved(rounds, *jobs, warm_up=True)
    row(f"{count} passing flows on `instant`, trace off and on", f"{off}, {trees}")
    # Two runs differ by more than the trace costs, so its calls are also timed in one.
    pytest_job(path, HEALTH_OFF, "-p", "benchmarks.trace_timer", env={"PYTHONPATH": ROOT})()
    row("The trace's share of those tests' time", f"{float((path / 'share').read_text()):.2%}")


def _long_flow(folder, nodes=2000):
    """Every tenth step meets a new tree. The last one fails, so the trace is written."""
    for steps in (200, 1000):
        lines = ["is visible label=Target"] * steps
        lines[::10] = [f"open {SHOP} shop://nodes?count={nodes + n}" for n in range(steps // 10)]
        flow = "\n".join([*lines[:-1], "wait label=Nothing 100"])
        path = project(folder / f"long-{steps}", [flow], 1)
        peak = pytest_job(path, HEALTH_OFF, status=1).peaks()[0]
        (attempt,) = read_json(path / "mobsmoke-results/results.json").results[0].attempts
        assert (len(attempt.steps), bool(attempt.trace_file)) == (steps, True)
        row(f"A failing flow of {steps:,} steps on {nodes:,}-node trees", f"{peak:.0f} MB at most")
