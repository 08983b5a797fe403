import json

from benchmarks.flows import TWELVE_STEPS, project
from benchmarks.measure import heading, interleaved, pytest_job, row
from tests.support.labs import running_lab

PYTHON_TEST = """
import pytest

@pytest.mark.parametrize("number", range(10))
def test_order(mob_session, number):
    mob_session.open("com.example.shop", relaunch=True)
    mob_session.wait(text="Welcome")
    mob_session.fill("id=email", "ada@example.com")
    mob_session.tap(label="Sign in")
    mob_session.wait(text="Orders")
    mob_session.scroll("down")
    mob_session.tap(label="Order 12")
    mob_session.is_visible(label="Details of order 12")
    mob_session.back()
    mob_session.is_visible(label="Refresh")
    mob_session.tap(label="Refresh")
    mob_session.close()
"""


def run(folder, rounds):
    empty = project(folder / "empty", [], 0)
    (empty / "test_nothing.py").write_text("def test_nothing(): ...\n")
    python = project(folder / "python", [], 0)
    (python / "test_orders.py").write_text(PYTHON_TEST)
    sizes = [(f"{n} flows", n, project(folder / str(n), [TWELVE_STEPS], n)) for n in (1, 10, 100)]
    heading("instant", "Work", "Health", "Whole run", "Over empty pytest", "Per test", "Memory")
    for platform in ("android", "ios"):
        with running_lab(f"{platform}=1"):
            cases = [(*size, "off") for size in sizes]
            cases += [("10 Python tests", 10, python, "off"), (*sizes[1], "on")]
            for name, count, path, health in cases:
                job = pytest_job(path, f"--mob-health={health}")
                ours, bare = interleaved(rounds, job, pytest_job(empty), warm_up=count == 1)
                extra = ours.median - bare.median
                costs = f"{extra:.2f} s", f"{extra / count * 1000:.0f} ms"
                row(platform, name, health, ours, *costs, f"{job.peaks()[0]:.0f} MB")
    _steps(sizes[2][2])


def _steps(path):
    """Our own time is the CPU time of the process, which leaves out the device and the waits."""
    heading("instant", "Own time per step", "Captures for each of the 12 steps")
    (path / "conftest.py").write_text(_STEP_METER)
    for platform in ("android", "ios"):
        with running_lab(f"{platform}=1"):
            pytest_job(path, "--mob-health=off")()
        steps = json.loads((path / "steps.json").read_text())
        own = sum(seconds for seconds, _ in steps[1:]) / (len(steps) - 1)
        row(platform, f"{own * 1000:.2f} ms", " ".join(str(count) for _, count in steps[-12:]))


_STEP_METER = """
import json, os, time
from pytest_mobsmoke.virtual.lab import Lab

lab, steps, last = Lab.attach(os.environ), [], [0.0, 0]

def mobsmoke_step_finished(device):
    spent = time.process_time() - last[0]
    captures = lab.control(device.id, "counts")["captures"]
    steps.append((spent, captures - last[1]))
    last[:] = time.process_time(), captures

def pytest_unconfigure():
    with open("steps.json", "w") as file:
        json.dump(steps, file)
"""
