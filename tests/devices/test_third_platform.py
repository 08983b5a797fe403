import os
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.leases.lease import acquire
from tests.support.labs import lab  # noqa: F401
from tests.support.runs import project  # noqa: F401

SOURCE = Path(__file__).with_name("toy_platform.py").read_text(encoding="utf-8")
COUNTING = "open org.example.counter --relaunch\npress label=Add\n"


@pytest.fixture
def watch_project(project, lab):  # noqa: F811
    project.flows(
        counts=COUNTING + 'wait text "Count: 1"\nis absent label=Error\n',
        miscounts=COUNTING + 'wait text "Count: 2" 100\n',
        scrolls=COUNTING + "scroll down\n",
    )
    return project


def test_a_platform_from_outside_runs_flows_with_reports(watch_project):
    assert len(SOURCE.splitlines()) < 150
    watch_project.write("watches.py", SOURCE)
    watch_project.ini(mob_plugins="watches")
    run = watch_project.run("--mob-devices=all", "--mob-platform=watch", "--mob-junit=junit.xml")
    assert run.outcomes == {
        "counts[watch-1]": "passed",
        "miscounts[watch-1]": "failed",
        "scrolls[watch-1]": "failed",
    }
    assert run.result("counts")["health"]["status"] == "not_checked"
    assert "not checked" in run.output
    assert "this device cannot swipe" in run.output
    assert "Count: 2" in (watch_project.path / "mobsmoke-results/index.html").read_text()
    assert len(list(watch_project.path.glob("junit*.xml"))) == 1


def test_its_device_is_leased_and_a_conftest_can_add_it(watch_project):
    watch_project.write("conftest.py", SOURCE)
    with acquire(Device("watch-1", "watch-1", "watch", "emulator"), Settings(), "another job"):
        run = watch_project.run("--mob-devices=watch-1", "-k", "not scrolls")
    assert run.status != 0
    assert "another job" in run.output
    assert str(os.getpid()) in run.output


def test_the_command_line_lists_a_conftests_devices_and_names_a_platform_that_breaks(watch_project):
    def devices():
        command = [sys.executable, "-m", "pytest_mobsmoke", "devices"]
        return subprocess.run(command, cwd=watch_project.path, capture_output=True, text=True)

    watch_project.write("conftest.py", SOURCE)
    assert "watch-1" in devices().stdout
    watch_project.write("conftest.py", SOURCE + "Watches.discover = lambda *_: 1 / 0\n")
    assert "cannot list the watch devices: ZeroDivisionError" in devices().stderr
