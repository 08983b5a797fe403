"""WebDriverAgent's sessions, the lives of apps, and what goes wrong with both."""

import http.client
import json
import socket
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import wda
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from wda.usbmux.exceptions import HTTPError

from pytest_mobsmoke.virtual.lab import Lab
from tests.support.labs import SHOP, eventually, taps
from tests.support.needs import shared
from tests.virtual.ios_user import (
    IOS,
    IPHONE,
    LAB_SPEC,  # noqa: F401
    LEAKY_CLIENT,
    SECOND,
    SPRINGBOARD,
    User,
    url_of,
)

pytestmark = LEAKY_CLIENT


def test_a_new_session_ends_the_old_one_and_its_settings(iphone):
    old = iphone.client
    iphone.new_session()
    assert iphone.client.appium_settings()["waitForIdleTimeout"] == 10
    with pytest.raises(wda.WDAInvalidSessionIdError):
        old.app_state(SHOP)


def test_a_client_adopts_a_foreign_session_and_replaces_a_forgotten_one(iphone):
    foreign = iphone.control("foreign_session")
    client = wda.Client(iphone.url)
    assert client.session_id == foreign
    iphone.control("forget_session")
    assert client.status()["sessionId"] is None
    assert client.app_state(SHOP).value == 1


def test_a_bundle_session_relaunches_its_app_and_ends_it(iphone):
    pid = iphone.control("launch")
    iphone.new_session(bundleId=SHOP, shouldTerminateApp=False)
    relaunched = iphone.control("app")["pid"]
    iphone.new_session(bundleId=SHOP, forceAppLaunch=False)
    assert iphone.control("app")["pid"] == relaunched != pid
    iphone.new_session()
    assert not iphone.control("app")["running"]


def test_a_dead_app_is_an_error_only_in_a_bundle_session(iphone):
    iphone.open("faults")
    iphone.press("Exit")
    assert iphone.tree().get("bundleId") == SPRINGBOARD
    iphone.new_session(bundleId=SHOP)
    iphone.control("crash", how="kill")
    with pytest.raises(wda.WDAPossiblyCrashedError):
        iphone.tree()


def test_a_running_app_is_only_activated(iphone):
    iphone.client.app_launch(SHOP, ["-first"])
    before = iphone.client.app_current()
    iphone.client.home()
    assert iphone.client.app_state(SHOP).value == 3
    iphone.client.app_launch(SHOP, ["-second"])
    assert iphone.client.app_current() == before
    assert iphone.control("app")["arguments"] == ["-first"]


def test_a_failed_launch_is_answered_with_success(iphone):
    iphone.client.app_launch("no.such")
    assert iphone.client.app_state("no.such").value == 1


def test_a_health_check_presses_home(iphone):
    iphone.open("start")
    iphone.client.healthcheck()
    assert iphone.control("app")["front"] == SPRINGBOARD


@pytest.mark.parametrize(
    ("path", "body", "error"),
    [
        ("/wda/tap/0", {"x": 1, "y": 1}, "unknown command"),
        ("/wda/homescreen", {}, "unknown command"),
        ("/wda/tap", {"x": "1"}, "invalid argument"),
        ("/url", {"bundleId": "no.such", "url": "a://"}, "FBSOpenApplicationErrorDomain Code=4"),
        ("/url", {"url": "nobody://"}, "Cannot open"),
        ("/element/gone/clear", {}, "stale element reference"),
        ("/wda/pressButton", {"name": "volumeUp"}, "not supported"),
    ],
)
def test_what_a_real_agent_refuses_is_refused(iphone, path, body, error):
    with pytest.raises(wda.WDARequestError, match=error):
        iphone.post(path, body)


def test_status_has_a_real_phones_keys(iphone, lab):
    real = json.loads(shared("captures/ios/status/phone-ios16-value.json").read_text())
    ours = User(lab, IPHONE).client.status()
    assert set(ours) == set(real)
    assert all(set(ours[key]) == set(real[key]) for key in ("os", "ios"))
    assert "simulatorVersion" in iphone.client.status()["ios"]


def test_a_frozen_app_stalls_every_request_behind_it(iphone):
    iphone.open("faults")
    iphone.press("Freeze")
    assert iphone.client.app_state(SHOP).value == 4
    iphone.control("stall", seconds=0.05)
    with pytest.raises(wda.WDAError, match="kAXErrorIPCTimeout"):
        iphone.tree()
    iphone.control("stall", seconds=600)
    for path in (f"/session/{iphone.session}/source", "/status"):
        with pytest.raises(HTTPError, match="timed out"):
            iphone.client.http.get(path, timeout=0.3)
    iphone.control("crash", how="kill")
    assert iphone.tree().get("bundleId") == SPRINGBOARD


def test_a_hung_agent_acts_late_and_a_dead_one_refuses(iphone, lab):
    iphone.control("hang_agent")
    with pytest.raises(HTTPError, match="timed out"):
        iphone.post("/wda/tap", {"x": 5, "y": 700}, timeout=0.3)
    assert taps(lab, IOS) == []
    iphone.control("hang_agent", hung=False)
    eventually(lambda: taps(lab, IOS))
    iphone.control("kill_agent")
    with pytest.raises(HTTPError, match="refused"):
        iphone.client.http.get("/status")
    iphone.control("start_agent")
    assert iphone.client.status()["sessionId"] is None


def test_a_reply_can_be_lost_after_its_tap_landed(iphone, lab):
    iphone.control("fault", how="drop", match="^wda POST /wda/tap", after_effect=True)
    with pytest.raises(HTTPError):
        iphone.post("/wda/tap", {"x": 5, "y": 700})
    assert len(taps(lab, IOS)) == 1


def test_a_passcode_keeps_the_phone_locked(iphone):
    iphone.control("state", state="locked")
    for path, error in (("/wda/unlock", "unlocked"), ("/url", "Locked")):
        with pytest.raises(wda.WDARequestError, match=error):
            iphone.post(path, {"url": "shop://start"})
    iphone.control("state", state="swipe_locked")
    iphone.client.unlock()
    assert not iphone.client.locked()


def reports(lab):
    return set(Path(lab.env["MOBSMOKE_IOS_CRASH_REPORTS"]).glob("*.ips"))


def read_report(path):
    with suppress(ValueError):
        return [json.loads(part) for part in path.read_text().split("\n", 1)]


def test_a_report_comes_late_and_half_written(iphone, lab):
    known = reports(lab)
    for seconds in (600, 0):
        iphone.control("report_delay", seconds=seconds, half_written=600)
        iphone.control("launch")
        iphone.control("crash")
    (path,) = eventually(lambda: reports(lab) - known)
    assert eventually(path.read_text).startswith('{"app_name":"Shop"')
    assert read_report(path) is None


def test_only_a_simulators_crash_leaves_a_report(lab):
    known = reports(lab)
    endings = ((IPHONE, "crash"), (IOS, "exit"), (IOS, "kill"), (SECOND, "native"))
    for device, how in endings:
        lab.control(device, "report_delay", seconds=0)
        pid = lab.control(device, "launch")
        lab.control(device, "crash", how=how)
    (path,) = eventually(lambda: reports(lab) - known)
    header, body = eventually(lambda: read_report(path))
    assert (header["bundleID"], header["bug_type"], body["pid"]) == (SHOP, "309", pid)
    assert body["coalitionName"] == f"com.apple.CoreSimulator.SimDevice.{SECOND}"
    assert body["exception"]["signal"] == "SIGSEGV"


def lost_count(lab, device):
    address = urlsplit(url_of(lab, device)).hostname
    with closing(http.client.HTTPConnection(address, 8765, timeout=30)) as connection:
        connection.request("GET", "/health")
        return json.load(connection.getresponse())["stores"]["cart"]["lost"]


def has_many_loopback_addresses():
    with suppress(OSError), socket.create_server(("127.1.0.1", 0)):
        return True


@pytest.mark.skipif(not has_many_loopback_addresses(), reason="this system has only 127.0.0.1")
def test_each_device_of_each_lab_serves_its_own_counters(lab):
    with Lab.start("ios=1") as other:
        devices = [(lab, IOS), (lab, SECOND), (other, IOS)]
        for number, (owner, device) in enumerate(devices, 1):
            owner.control(device, "launch")
            owner.control(device, "set_counter", value=number)
        assert [lost_count(*each) for each in devices] == [1, 2, 3]
    lab.control(IOS, "crash", how="restart")
    assert lost_count(lab, IOS) == 0
    lab.control(IOS, "terminate")
    with pytest.raises(ConnectionRefusedError):
        lost_count(lab, IOS)


def test_a_system_with_one_loopback_address_gets_a_working_device(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import socket\n"
        "def bind(self, place, bind=socket.socket.bind):\n"
        "    if place[0] != '127.0.0.1':\n"
        "        raise OSError(49, 'Cannot assign requested address')\n"
        "    bind(self, place)\n"
        "socket.socket.bind = bind\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with Lab.start("ios=1") as lab:
        user = User(lab, IOS)
        assert urlsplit(user.url).hostname == "127.0.0.1"
        user.client.app_launch("com.apple.Preferences")
        assert "General" in user.labels()


def test_a_lab_without_ios_hides_the_machines_own():
    with Lab.start("android=1") as lab:
        assert (lab.env["MOBSMOKE_WDA"], lab.env["MOBSMOKE_XCRUN"]) == ("", "off")


KEYS = "x y duration actions value settings capabilities alwaysMatch bundleId type using url"
BODIES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.sampled_from(["", SHOP, "pointer"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=6,
)
PATHS = "/wda/tap /wda/touchAndHold /actions /wda/keys /wda/apps/launch /url /elements"


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(path=st.sampled_from(PATHS.split()), body=BODIES)
def test_any_body_gets_an_answer_and_leaves_the_agent_working(iphone, path, body):
    with suppress(wda.WDARequestError):
        iphone.post(path, body)
    assert iphone.client.status()["ready"]
