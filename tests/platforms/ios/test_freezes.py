"""A frozen app, told from a WebDriverAgent that stalls or fails by itself."""

import pytest

from pytest_mobsmoke.core import clock
from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import DeviceLostError, DriverError
from pytest_mobsmoke.health.judge import judge_events
from pytest_mobsmoke.health.probe import Moment, ProbeUnreachableError, Span
from pytest_mobsmoke.platforms.ios.agent import UnansweredError
from pytest_mobsmoke.platforms.ios.health import probes
from tests.platforms.ios.drivers import IOS, IPHONE, kinds, lab_device, reader, tap
from tests.support.labs import SHOP, eventually

LAB_SPEC = "ios=2,iphones=1"
PATIENCE = 0.3
# accessibilityDeadline came with 16.8.
either_version = pytest.mark.parametrize("version", ["16.7.0", "16.17.2"])


@pytest.fixture(autouse=True)
def short_patience(monkeypatch):
    monkeypatch.setattr(probes, "FREEZE_SECONDS", PATIENCE)


def freeze(lab, driver, stall, device=IOS):
    lab.control(device, "stall", seconds=stall)
    driver.apps.launch(SHOP)
    lab.control(device, "crash", how="freeze")
    eventually(lambda: lab.control(device, "app")["frozen"])


@either_version
def test_a_stall_of_the_agents_own_is_no_freeze(lab, driver, version):
    lab.control(IOS, "configure", agent_version=version)
    read = reader(driver)
    driver.apps.launch(SHOP)
    lab.control(IOS, "snapshot_trouble", stall=PATIENCE * 4)
    assert kinds(read()) == []


def test_errors_of_the_agents_own_are_waited_out_or_else_a_missed_reading(lab, driver):
    read = reader(driver)
    driver.apps.launch(SHOP)
    lab.control(IOS, "snapshot_trouble", errors=PATIENCE * 1.5)
    assert kinds(read()) == []
    lab.control(IOS, "snapshot_trouble", errors=3600)
    with pytest.raises(ProbeUnreachableError, match="kAXErrorServerNotFound"):
        read()


@either_version
@pytest.mark.parametrize("stall", [PATIENCE / 5, PATIENCE * 1.5])
def test_an_app_that_froze_in_one_test_is_examined_again_in_the_next(lab, driver, version, stall):
    lab.control(IOS, "configure", agent_version=version)
    read = reader(driver)
    freeze(lab, driver, stall)
    found = [kinds(read(phase)) for phase in ("closing", "closing", "before", "closing")]
    assert found == [["anr"], [], [], ["anr"]]


def test_a_freeze_is_found_behind_a_system_alert_and_holds_nothing_up(lab, driver):
    read = reader(driver)
    driver.apps.launch(SHOP, url="shop://dialogs")
    assert kinds(read()) == []
    tap(driver, label="Use camera")
    lab.control(IOS, "stall", seconds=3600)
    lab.control(IOS, "crash", how="freeze")
    assert kinds(read()) == ["anr"]
    assert driver.apps.pid(SHOP)


def test_an_app_that_never_goes_idle_and_answers_is_not_frozen(lab, driver):
    lab.control(IOS, "configure", goes_idle=False)
    read = reader(driver)
    driver.apps.launch(SHOP)
    assert kinds(read()) == []
    lab.control(IOS, "clear_logs")
    assert kinds(read()) == []
    assert f'"accessibilityDeadline": {PATIENCE}' not in str(lab.control(IOS, "requests"))


def test_a_short_hiccup_is_no_freeze(driver):
    read = reader(driver, scale=100)
    driver.apps.launch(SHOP, url="shop://more-faults?ms=300")
    tap(driver, label="Hiccup")
    assert kinds(read()) == []


def test_an_app_that_is_busy_starting_gets_longer_than_one_that_had_input(driver):
    (probe,) = driver.probes()
    driver.apps.launch(SHOP, url="shop://more-faults?ms=1000")
    tap(driver, label="Hiccup")
    starting = Moment("closing", [SHOP], Deadline(60), launched_at=clock.monotonic() + 60)
    assert kinds(probe.read(starting)) == []


def test_a_hung_agent_is_a_lost_device_and_no_fault_of_the_apps(lab, driver):
    read = reader(driver, scale=0.01)
    driver.apps.launch(SHOP)
    lab.control(IOS, "fault", how="delay", match="/apps/list", seconds=2, times=2)
    with pytest.raises(DeviceLostError, match="hung"):
        read()


@pytest.mark.parametrize("met_by_a_step", [False, True])
def test_a_freeze_that_holds_the_agent_for_good_is_ended_by_simctl(
    lab, driver, monkeypatch, met_by_a_step
):
    monkeypatch.setattr(probes, "_STALL_SECONDS", 1)
    read = reader(driver)
    freeze(lab, driver, stall=3600)
    if met_by_a_step:
        with pytest.raises(UnansweredError):
            driver.session.read("/source", seconds=0.2)
    assert [event.kind for event in judge_events(read().events, Span())] == ["anr"]
    driver.apps.launch(SHOP)
    assert driver.capture().find(label="Welcome")


def test_a_freeze_that_holds_a_phones_agent_for_good_loses_the_phone(
    lab, start_driver, monkeypatch
):
    monkeypatch.setattr(probes, "_STALL_SECONDS", 1)
    phone = start_driver(lab_device(IPHONE))
    freeze(lab, phone, 3600, IPHONE)
    with pytest.raises(DeviceLostError, match="hung") as lost:
        reader(phone)()
    assert "frozen app" in lost.value.hint
    lab.control(IPHONE, "terminate")


def test_a_tree_that_is_slow_to_read_is_no_freeze(lab, driver):
    lab.control(IOS, "configure", agent_version="16.7.0")
    read = reader(driver)
    driver.apps.launch(SHOP, url="shop://nodes?count=200")
    lab.control(IOS, "strain", per_element=PATIENCE * 2 / len(driver.capture().nodes))
    assert kinds(read()) == []
    assert driver.session.read("/appium/settings")["snapshotMaxDepth"] == 62


def test_a_freeze_check_that_breaks_off_leaves_the_tree_whole(lab, driver):
    read = reader(driver)
    driver.apps.launch(SHOP)
    lab.control(IOS, "fault", how="drop", match="/activeAppInfo", times=3)
    with pytest.raises(DriverError):
        read()
    assert driver.capture().find(label="Welcome")
