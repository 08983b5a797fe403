"""What Android reports when the app goes wrong, and when."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.labs import SHOP, eventually
from tests.support.needs import shared
from tests.virtual.android_user import RefusedError

EXIT_INFO = f"dumpsys activity exit-info {SHOP}"


@pytest.fixture
def pid(user):
    user.visit("faults")
    return user.app("pid")


def test_a_crash_is_in_the_events_the_crash_buffer_and_exit_info(user, pid):
    user.tap("Crash")
    assert f"am_crash: [{pid},0,{SHOP}," in user.events()
    assert f"Process: {SHOP}, PID: {pid}" in user.shell("logcat -b crash -d")
    assert "reason=4 (APP CRASH(EXCEPTION))" in user.shell(EXIT_INFO)
    assert user.shell(f"pidof {SHOP}; echo $?") == "1\n"


def test_a_second_crash_lives_on_behind_a_dialog(user, pid):
    user.tap("Crash later")
    eventually(lambda: not user.app("running"))
    user.visit("faults")
    user.tap("Crash")
    assert user.app("running")
    assert "Shop keeps stopping" in user.texts()
    assert "Faults" not in user.texts()
    user.shell(f"am force-stop {SHOP}")
    assert user.app("dialog") is None


def test_a_restart_shows_the_same_screen_with_new_counters(user, pid):
    def lost():
        return json.loads(user.http("GET", "/health", port=8765))["stores"]["cart"]["lost"]

    user.tap("Lose store")
    assert lost() == 1
    user.tap("Crash and restart")
    assert (user.app("screen"), lost()) == ("Faults", 0)
    assert user.app("pid") != pid
    user.tap("Exit")
    assert "reason=1 (EXIT_SELF)" in user.shell(EXIT_INFO)
    with pytest.raises(RefusedError):
        lost()


def test_a_native_crash_is_reported_under_system_servers_pid(user, pid):
    user.control("native_report_delay", seconds=0.05)
    user.tap("Native crash")
    eventually(lambda: f"am_crash: [680,0,{SHOP},816430662,Native crash" in user.events())
    assert f">>> {SHOP} <<<" in user.shell("logcat -b crash -d")


def test_a_force_stop_erases_a_native_crash_that_was_not_reported_yet(user, pid):
    user.control("native_report_delay", seconds=100)
    user.tap("Native crash")
    user.shell(f"am force-stop {SHOP}")
    assert f"pid {pid} (om.example.shop)" in user.shell("logcat -b crash -d")
    assert "am_crash" not in user.events()
    assert "am_proc_died" not in user.events()
    assert "subreason=21 (FORCE STOP)" in user.shell(EXIT_INFO)


def test_a_freeze_stalls_requests_and_is_an_anr_only_after_further_input(user, pid):
    user.tap("Freeze")
    assert "DUMP TIMEOUT (100ms)" in user.shell(f"dumpsys -T 100 activity {SHOP}/")
    assert "am_anr" not in user.events()
    with ThreadPoolExecutor() as pool:
        activity = pool.submit(user.shell, f"dumpsys activity {SHOP}/")
        nodes = pool.submit(user.nodes)
        user.rpc("click", 500, 2000)
    assert "Failure while dumping the activity" in activity.result()
    assert SHOP not in {node["package"] for node in nodes.result()}
    eventually(lambda: f"am_anr  : [0,{pid},{SHOP}," in user.events())
    assert "reason=6" not in user.shell(EXIT_INFO)
    user.tap("Close app")
    assert "reason=6 (ANR)" in user.shell(EXIT_INFO)


def test_revoking_a_granted_permission_kills_the_app(user, pid):
    revoke = f"pm revoke {SHOP} android.permission.CAMERA"
    user.shell(revoke)
    assert user.app("running")
    user.shell(f"pm grant {SHOP} android.permission.CAMERA; {revoke}")
    assert "reason=8" in user.shell(EXIT_INFO)
    assert "SecurityException" in user.shell(f"pm grant {SHOP} android.permission.SEND_SMS")


def test_other_apps_troubles_are_not_the_shops(user, pid):
    user.control("other_crash")
    user.control("launcher_anr")
    assert "Pixel Launcher isn't responding" in user.texts()
    assert not re.search(rf"am_(crash|anr).*,{SHOP},", user.events())
    assert user.app("pid") == pid


def test_logcat_follows_its_cursor_filters_and_overflows(adb):
    adb.shell("log -t Old before")
    adb.control("clock_jump", seconds=3600)
    cursor = adb.shell("date +%s").strip()
    adb.shell("log -t New -p w after; log -t New -p d quiet")
    assert adb.shell(f"logcat -b main -d -v raw -T {cursor}.000 adbd:S") == "after\nquiet\n"
    assert adb.shell("logcat -b main -d -v tag New:W '*:S'") == "W/New     : after\n"
    assert "before" in adb.shell(f"logcat -d -T {cursor}")  # whole numbers count lines
    adb.control("log_flood", buffers=["main"])
    assert "after" not in adb.shell("logcat -d")


def test_memory_and_jank_can_be_made_to_grow(user):
    def figure(report, label):
        return int(re.search(rf"{label}: +(\d+)", user.shell(f"dumpsys {report} {SHOP}"))[1])

    user.visit("more-faults")
    before = figure("meminfo", "TOTAL PSS")
    user.tap("Leak")
    user.tap("Stutter")
    assert figure("meminfo", "TOTAL PSS") - before == 50 * 1024
    assert figure("gfxinfo", "Janky frames") == 90


def test_events_have_the_fields_of_real_ones(user, pid):
    def shapes(log):
        lines = re.findall(r" I (am_\w+ *): \[(.*)\]", log)
        return {tag: [field.isdigit() for field in fields.split(",")] for tag, fields in lines}

    folder = shared("captures/android/logcat")
    real = "".join(
        (folder / f"events-api36-{n}.txt").read_text() for n in ("java-crash", "force-stop", "anr")
    )
    user.tap("Crash and restart")
    user.control("launcher_anr")
    user.shell(f"am force-stop {SHOP}")
    assert shapes(user.events()) == shapes(real)
