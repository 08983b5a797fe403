"""Trouble with the device, its servers and the wire."""

import http.client

import pytest

from tests.support.labs import ANDROID, SHOP, eventually, taps
from tests.virtual.android_user import START_SERVER, RefusedError, read_all


def test_the_server_needs_its_jar(adb):
    assert adb.shell(START_SERVER) == "Aborted\n"
    adb.push("/data/local/tmp/u2.jar", b"half a jar")
    assert adb.shell(START_SERVER) == "Aborted\n"
    with pytest.raises(RefusedError):
        adb.http("GET", "/ping")


def test_the_server_holds_the_slot_and_dies_with_its_stream(user):
    assert "already registered" in user.shell(START_SERVER)
    assert user.shell("uiautomator dump") == "Killed\n"
    user.server.close()
    eventually(lambda: user.control("system")["automation"] is None)
    assert "hierchary" in user.shell("uiautomator dump")


def test_ping_still_answers_when_automation_is_dead(user):
    user.control("kill_automation", how="disconnect")
    assert user.http("GET", "/ping") == b"pong"
    assert "UiAutomation not connected" in user.rpc("deviceInfo")["data"]


@pytest.mark.parametrize("state", ["offline", "unauthorized"])
def test_a_device_that_is_not_ready_is_listed_and_refuses(user, state):
    user.control("state", state=state)
    eventually(lambda: not user.server.recv(1024))
    assert f"{ANDROID}\t{state}" in read_all(user.dial("host:devices"))
    with pytest.raises(RefusedError, match=state):
        user.shell("true")


@pytest.mark.parametrize(("state", "locked"), [("swipe_locked", False), ("locked", True)])
def test_only_a_lock_screen_without_a_passcode_can_be_dismissed(adb, state, locked):
    adb.control("state", state=state)
    adb.shell("input keyevent KEYCODE_WAKEUP; wm dismiss-keyguard")
    assert ("showing=true" in adb.shell("dumpsys window policy")) == locked


def test_a_reboot_loses_processes_logs_and_tunnels_but_keeps_files(adb):
    boot_id = "cat /proc/sys/kernel/random/boot_id"
    before = adb.shell(f"am start {SHOP} > /sdcard/kept; {boot_id}")
    read_all(adb.dial(f"host-serial:{ANDROID}:forward:tcp:0;tcp:8765"))
    read_all(adb.open("reverse:forward:tcp:8081;tcp:8081"))
    assert all(adb.control("tunnels").values())
    adb.control("reboot", seconds=0.05)
    eventually(lambda: adb.control("shell", line="getprop sys.boot_completed")["out"] == "1\n")
    assert adb.shell(boot_id) != before
    assert SHOP not in adb.events()
    assert not any(adb.control("tunnels").values())
    assert "Starting" in adb.shell("cat /sdcard/kept")


def test_restarting_adb_ends_the_automation_server_and_not_the_app(user):
    user.visit("start")
    user.control("restart_adb")
    eventually(lambda: user.control("system")["automation"] is None)
    assert user.app("running")


@pytest.mark.parametrize("how", ["unplug", "reboot -p"])
def test_a_device_that_left_can_be_plugged_in_under_another_serial(adb, how):
    if how == "unplug":
        adb.control("unplug")
    else:
        adb.shell(how)
    assert read_all(adb.dial("host:devices")) == "0000"
    adb.control("plug", serial="emulator-5580")
    assert "emulator-5580\tdevice" in read_all(adb.dial("host:devices"))


@pytest.mark.parametrize(("after_effect", "landed"), [(False, 1), (True, 2)])
def test_the_nth_reply_is_dropped_before_or_after_the_tap_lands(user, after_effect, landed):
    user.visit("faults")
    user.control("fault", how="drop", match="^rpc click", nth=2, after_effect=after_effect)
    user.tap("Harmless")
    with pytest.raises(http.client.RemoteDisconnected):
        user.tap("Harmless")
    assert taps(user.lab) == ["Harmless"] * landed


@pytest.mark.parametrize("how", ["truncate", "garble"])
def test_one_reply_is_spoiled_the_same_way_for_a_seed(adb, how):
    whole, spoiled = adb.shell("getprop"), []
    for _ in range(2):
        adb.control("fault", how=how, match="getprop", seed=7)
        spoiled.append(adb.shell("getprop"))
    assert whole != spoiled[0] == spoiled[1]
    assert adb.shell("getprop") == whole


def test_a_delayed_request_waits_while_others_are_served(adb):
    adb.control("fault", how="delay", match="svc wifi", seconds=100)
    adb.open("shell:svc wifi disable")
    eventually(lambda: any("fault" in request for request in adb.control("requests")))
    assert adb.shell("settings get global wifi_on") == "1\n"


def test_a_killed_automation_server_ends_its_stream_and_frees_its_port(user):
    user.control("kill_automation")
    eventually(lambda: not user.server.recv(1024))
    with pytest.raises(RefusedError):
        user.http("GET", "/ping")


def test_a_silent_adb_server_accepts_and_says_nothing(adb):
    adb.control("silence_adb")
    try:
        connection = adb.dial()
        connection.settimeout(0.1)
        connection.sendall(b"000chost:version")
        with pytest.raises(TimeoutError):
            connection.recv(4)
    finally:
        adb.control("silence_adb", silent=False)


def test_captures_can_be_blank_or_fail(user):
    user.control("captures", how="blank", nth=2)
    assert [len(user.nodes()) == 1 for _ in range(3)] == [False, True, False]
    user.control("captures", how="fail")
    assert user.rpc("dumpWindowHierarchy", False, 50)["code"] == -32001
    assert user.control("counts")["captures"] == 4


def test_requests_are_logged_with_their_connection(adb):
    adb.shell("true")
    adb.shell("false")
    first, second = adb.control("requests")
    assert (first["kind"], first["text"], second["text"]) == ("shell", "true", "false")
    assert first["connection"] != second["connection"]


def test_reset_gives_a_fresh_device(user):
    fresh = user.control("app")
    user.visit("start")
    user.shell(f"svc wifi disable; settings put system font_scale 2; pm uninstall {SHOP}")
    user.control("reset")
    assert user.control("app") == fresh
    assert user.control("system")["files"] == []
