"""Real agent-device and mobsmoke keep off each other's devices."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

import adbutils
import psutil
import pytest

from pytest_mobsmoke.core.errors import DeviceInUseError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.discovery import discover
from pytest_mobsmoke.leases.lease import acquire
from tests.leases.holders import kill, other_process
from tests.support import needs
from tests.support.labs import ANDROID, SHOP, start_lab  # noqa: F401

pytestmark = pytest.mark.peer
SETTINGS = Settings(platform="android", root=Path("/ci/ours"))


@pytest.fixture
def peer(start_lab, tmp_path):  # noqa: F811
    """Runs agent-device against a private lab, with a private home and daemon."""
    program = needs.program("agent-device")
    start_lab()
    state = tmp_path / "daemon"
    env = os.environ | {
        "PATH": f"{Path(adbutils.adb_path()).parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "AGENT_DEVICE_STATE_DIR": str(state),
        "AGENT_DEVICE_NO_UPDATE_NOTIFIER": "1",
    }

    def run(*words):
        command = [program, *words, "--json"]
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, timeout=120)
        print(*words, done.stdout.decode(), done.stderr.decode())
        return json.loads(done.stdout)

    yield run
    with suppress(FileNotFoundError, psutil.NoSuchProcess):
        daemon = psutil.Process(json.loads((state / "daemon.json").read_text())["pid"])
        daemon.terminate()
        psutil.wait_procs([daemon], timeout=10)


def open_shop(peer):
    return peer("open", SHOP, "--platform", "android", "--serial", ANDROID, "--session", "theirs")


def test_each_tool_is_refused_the_others_device_and_names_it(peer, tmp_path):
    [device] = discover(SETTINGS)
    with acquire(device, SETTINGS, "pytest"):
        error = open_shop(peer)["error"]
    assert error["code"] == "DEVICE_IN_USE"
    assert "mobsmoke" in error["message"]
    assert "/ci/ours" in error["message"]

    assert open_shop(peer)["success"]
    with pytest.raises(DeviceInUseError, match='held by agent-device session "theirs"') as refusal:
        acquire(device, SETTINGS, "pytest")
    assert str(tmp_path) in refusal.value.message
    assert peer("close", "--session", "theirs")["success"]
    acquire(device, SETTINGS, "pytest").release()


def test_the_peer_takes_a_device_that_is_handed_over_or_whose_holder_was_killed(peer):
    [device] = discover(SETTINGS)
    with acquire(device, SETTINGS, "pytest") as lease:
        with lease.handed_to_peer():
            assert open_shop(peer)["success"]
            assert peer("close", "--session", "theirs")["success"]
        assert open_shop(peer)["error"]["code"] == "DEVICE_IN_USE"
    code = (
        f"from pytest_mobsmoke.devices.device import Device\nacquire({device!r}, Settings(), 'x')"
    )
    with other_process(code) as holder:
        assert open_shop(peer)["error"]["code"] == "DEVICE_IN_USE"
        kill(holder)
    assert open_shop(peer)["success"]
