"""Simulators whose boot can be held up at will, behind an `xcrun` that only keeps their states."""

import signal
import subprocess
import sys

import pytest

from pytest_mobsmoke.core.errors import DeviceNotFoundError, DriverError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.boot import Booter
from pytest_mobsmoke.devices.discovery import discover
from tests.support.labs import eventually

# A simulator is up while UDID.up exists. UDID.hook runs before its boot is reported as done.
XCRUN = r"""#!/bin/sh
cd "$(dirname "$0")"
entry() {
    [ -e "$1.up" ] && state=Booted || state=Shutdown
    printf '{"udid": "%s", "name": "%s", "state": "%s"}' "$1" "$2" "$state"
}
case "$1 $2" in
"simctl list")
    printf '{"devices": {"com.apple.CoreSimulator.SimRuntime.iOS-18-2": [%s, %s]}}' \
        "$(entry PHONE 'iPhone 16')" "$(entry PAD 'iPad (A16)')" ;;
"simctl boot") touch "$3.up" ;;
"simctl bootstatus") [ ! -e "$3.hook" ] || . "./$3.hook" ;;
"simctl shutdown")
    rm "$3.up" || { echo 'Unable to shutdown device in current state: Shutdown' >&2; exit 149; } ;;
*) exit 64 ;;
esac
"""


@pytest.fixture
def mac(tmp_path, monkeypatch):
    (tmp_path / "xcrun").write_text(XCRUN)
    (tmp_path / "xcrun").chmod(0o755)
    monkeypatch.setenv("MOBSMOKE_XCRUN", str(tmp_path / "xcrun"))
    monkeypatch.setenv("USBMUXD_SOCKET_ADDRESS", f"UNIX:{tmp_path}/no-usbmuxd")
    return tmp_path


def up():
    return discover(Settings(platform="ios"))


def booter(*names, **more):
    return Booter(Settings(boot=names, platform="ios", **more), print)


def test_simulators_boot_together_and_are_stopped_after(mac):
    for hook, other in (("PHONE", "PAD"), ("PAD", "PHONE")):
        (mac / f"{hook}.hook").write_text(f"until [ -e {other}.up ]; do sleep 0.05; done")
    run = booter("iPhone 16", "iPad (A16)", "iphone_16")
    assert run.boot() == ["PHONE", "PAD"]
    assert len(up()) == 2
    run.stop([])
    assert up() == []


@pytest.mark.parametrize(("shutdown", "left"), [(False, ["PHONE"]), (True, [])])
def test_one_that_was_up_is_stopped_only_when_asked(mac, shutdown, left):
    (mac / "PHONE.up").touch()
    run = booter("iPhone 16", "iPad (A16)", shutdown=shutdown)
    assert run.boot() == ["PHONE", "PAD"]
    run.stop(up())
    assert [device.id for device in up()] == left


def test_a_failed_boot_is_quoted_and_stopped(mac):
    (mac / "PHONE.hook").write_text("echo 'Data Migration Failed' >&2; exit 3")
    run = booter("iPhone 16")
    with pytest.raises(DriverError, match="Data Migration Failed"):
        run.boot()
    run.stop([])
    assert up() == []


def test_a_misspelt_name_lists_the_simulators(mac):
    with pytest.raises(DeviceNotFoundError, match="iPad_A16, iPhone_16"):
        booter("iPhone 61").boot()


INTERRUPTED = """
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.boot import Booter
booter = Booter(Settings(boot=("iPhone 16",), platform="ios"), print)
try:
    booter.boot()
finally:
    booter.stop([])
"""


def test_ctrl_c_in_mid_boot_stops_the_simulator(mac):
    (mac / "PHONE.hook").write_text("while [ -e PHONE.up ]; do sleep 0.05; done")
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED], stderr=subprocess.PIPE) as run:
        eventually((mac / "PHONE.up").exists)
        run.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in run.stderr.read()
    assert up() == []
