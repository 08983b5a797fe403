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


def run(folder, rounds):
    heading("instant", "Work", "Whole run", "Memory")

    def measure(name, spec, flows, count, *args, status=0, conftest=""):
        path = project(folder / f"{spec} {name}", flows, count)
        (path / "conftest.py").write_text(conftest)
        with running_lab(spec):
            job = pytest_job(path, "--mob-devices=all", *args, status=status)
            row(spec, name, timed(rounds, job, warm_up=False), f"{job.peaks()[0]:.0f} MB")

    for count in (200, 2000):
        measure(f"{count} two-step flows", "android=1", [_SHORT], count, "--mob-health=off")
    for spec in ("android=1", "ios=1"):
        for steps in (100, 1000):
            flow = f"open {SHOP} shop://presses --relaunch\n" + "is exists id=title\n" * steps
            measure(f"a flow of {steps} checks", spec, [flow], 1)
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
