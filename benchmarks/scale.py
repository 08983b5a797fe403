import json

from benchmarks.flows import OPEN, SHOP, TWELVE_STEPS, project
from benchmarks.measure import heading, pytest_job, row, timed
from tests.support.labs import running_lab

_SHORT = OPEN + "wait text Welcome\n"
_LOG_LINE_BYTES = 80
_FLOOD = """
import os, pytest
from pytest_mobsmoke.virtual.lab import Lab

@pytest.fixture(autouse=True)
def flood(mob_session, mob_device):
    mob_session.open("com.example.shop")
    Lab.attach(os.environ).control(mob_device.id, "log_flood", lines={lines}, buffers=["main"])
"""
_PYTHON_CHECKS = """
def test_checks(mob_session):
    mob_session.open("com.example.shop", "shop://presses", relaunch=True)
    for _ in range({steps}):
        mob_session.exists(id="title")
"""
_GROWTH_METER = """
import json, psutil

process, megabytes = psutil.Process(), []

def pytest_runtest_logfinish():
    megabytes[1:] = [process.memory_info().rss / 1e6]

def pytest_terminal_summary(config):
    if not hasattr(config, "workerinput"):
        (config.rootpath / "memory.json").write_text(json.dumps(megabytes))
"""


def run(folder, rounds):
    heading("instant", "Work", "Whole run", "Memory")

    def measure(name, spec, flows, count, *args, status=0, conftest="", test=""):
        path = project(folder / f"{spec} {name}", flows, count)
        (path / "conftest.py").write_text(conftest)
        (path / "test_steps.py").write_text(test)
        with running_lab(spec):
            job = pytest_job(path, "--mob-devices=all", *args, status=status)
            row(spec, name, timed(rounds, job, warm_up=False), f"{job.peaks()[0]:.0f} MB")

    for count in (200, 2000):
        measure(f"{count} two-step flows", "android=1", [_SHORT], count, "--mob-health=off")
    for spec in ("android=1", "ios=1"):
        for steps in (100, 1000):
            flow = f"open {SHOP} shop://presses --relaunch\n" + "is exists id=title\n" * steps
            measure(f"a flow of {steps} checks", spec, [flow], 1)
            test = _PYTHON_CHECKS.format(steps=steps)
            measure(f"a Python test of {steps} checks", spec, [], 0, test=test)
        for nodes in (500, 5000):
            flow = f"open {SHOP} shop://nodes?count={nodes} --relaunch\nclick label=Target\n"
            measure(f"10 taps in a tree of {nodes} nodes", spec, [flow], 10)
    for megabytes in (5, 50):
        name = f"a failure after {megabytes} MB of device log"
        conftest = _FLOOD.format(lines=megabytes * 1_000_000 // _LOG_LINE_BYTES)
        spec = "android=1,extend=benchmarks.big_log"
        measure(name, spec, ["wait text Nowhere 100\n"], 1, status=1, conftest=conftest)
    for devices in (4, 32):
        measure("10 flows on each", f"android={devices}", [TWELVE_STEPS], 10)
    _growth(folder)


def _growth(folder):
    """Memory of the process that prints the reports, beside what pytest needs without us."""
    heading("Work", "After the first test", "After the last", "Growth", "Largest process")

    def measure(name, path, *args):
        (path / "conftest.py").write_text(_GROWTH_METER)
        peak = pytest_job(path, *args).peaks()[0]
        first, last = json.loads((path / "memory.json").read_text())
        row(name, *(f"{each:.0f} MB" for each in (first, last, last - first, peak)))

    floor = project(folder / "floor", [], 0)
    for number in range(2000):
        (floor / "smoke" / f"test_{number:04}.py").write_text("def test_nothing(): ...\n")
    measure("pytest alone, 2000 empty tests in 2000 files", floor)
    measure("the same, controller of 4 workers", floor, "-n4")
    for name, flow, count, devices in (
        ("2000 two-step flows", _SHORT, 2000, 1),
        ("2000 twelve-step flows", TWELVE_STEPS, 2000, 1),
        ("500 of those on each of 4 devices, controller", TWELVE_STEPS, 500, 4),
    ):
        with running_lab(f"android={devices}"):
            path = project(folder / f"growth {name}", [flow], count)
            reports = "--mob-json=run.json", "--mob-junit=run.xml"
            measure(name, path, "--mob-devices=all", "--mob-health=off", *reports)
