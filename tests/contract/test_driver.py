"""What every driver must do, shown on the stock Settings app in English."""

import io
import time

import pytest
from PIL import Image

from pytest_mobsmoke.core.errors import AppNotInstalledError
from pytest_mobsmoke.devices.driver import Waypoint
from pytest_mobsmoke.session.restore import restore_settings, save_setting
from tests.support.labs import eventually

APP = {"android": "com.android.settings", "ios": "com.apple.Preferences"}
# A row on the first page, and one on the page that it opens.
ROWS = {"android": ("Network & internet", "Airplane mode"), "ios": ("General", "About")}


def showing(screen, label):
    """The smallest element with that label which is on screen."""
    nodes = [
        node
        for node in screen.nodes
        if node.label == label and node.shown and screen.viewport.holds(node.rect.centre)
    ]
    return min(nodes, key=lambda node: node.rect.area, default=None)


def at_rest(driver, label):
    def twice_in_one_place():
        before = showing(driver.capture(), label)
        time.sleep(0.05)
        after = showing(driver.capture(), label)
        return before and after and before.rect == after.rect and after

    return eventually(twice_in_one_place)


@pytest.fixture
def rows(driver):
    return ROWS[driver.device.platform]


@pytest.fixture
def app(driver, rows):
    app = APP[driver.device.platform]
    driver.apps.stop(app)
    driver.apps.launch(app)
    at_rest(driver, rows[0])
    return app


def test_settings_is_found_by_name(driver):
    assert driver.apps.resolve("Settings") == APP[driver.device.platform]


def test_a_launched_app_is_in_front_and_in_the_tree(driver, app):
    screen = driver.capture()
    assert driver.apps.foreground() == app
    assert (screen.blank, screen.partial, screen.keyboard) == (False, False, None)
    assert driver.system.alert() is None
    assert not driver.system.keyboard_shown()


def test_launching_a_running_app_keeps_its_process(driver, app):
    pid = driver.apps.pid(app)
    driver.apps.launch(app)
    assert driver.apps.pid(app) == pid > 0


def test_a_stopped_app_is_gone_and_comes_back_as_a_new_process(driver, app):
    pid = driver.apps.pid(app)
    driver.apps.stop(app)
    assert driver.apps.pid(app) is None
    driver.apps.stop(app)
    driver.apps.launch(app)
    assert eventually(lambda: driver.apps.pid(app)) != pid


def test_a_tap_opens_a_page_and_back_leaves_it(driver, app, rows):
    driver.tap(at_rest(driver, rows[0]).rect.centre)
    at_rest(driver, rows[1])
    driver.press_key("back")
    assert eventually(lambda: not showing(driver.capture(), rows[1]))
    assert at_rest(driver, rows[0])


def test_a_drag_upwards_moves_the_list_up(driver, app, rows):
    before, view = at_rest(driver, rows[0]).rect, driver.capture().viewport
    x, low, high = view.width / 2, view.height * 0.7, view.height * 0.4
    driver.gesture([[Waypoint(0, x, low), Waypoint(400, x, high), Waypoint(600, x, high)]])

    def moved():
        row = showing(driver.capture(), rows[0])
        return row is None or row.rect.y < before.y

    assert eventually(moved)
    assert driver.apps.foreground() == app


def test_home_leaves_the_app_running_behind(driver, app):
    pid = driver.apps.pid(app)
    driver.press_key("home")
    assert eventually(lambda: driver.apps.foreground() is None)
    assert driver.apps.pid(app) == pid


def test_a_screenshot_is_a_png_in_the_shape_of_the_tree(driver, app):
    view = driver.capture().viewport
    with Image.open(io.BytesIO(driver.screenshot())) as image:
        assert image.format == "PNG"
        assert image.width / image.height == pytest.approx(view.width / view.height, rel=0.1)


def test_a_changed_setting_is_put_back(driver, app):
    before = driver.system.read_setting("appearance")
    save_setting(driver, "appearance")
    driver.system.change_setting("appearance", ["toggle"])
    assert eventually(lambda: driver.system.read_setting("appearance") != before)
    assert restore_settings(driver) == []
    assert eventually(lambda: driver.system.read_setting("appearance") == before)


def test_automation_restarts_without_restarting_the_app(driver, app, rows):
    pid = driver.apps.pid(app)
    driver.suspend()
    assert driver.apps.pid(app) == pid
    driver.start()
    assert at_rest(driver, rows[0])
    assert driver.apps.pid(app) == pid


def test_a_port_that_nothing_serves_is_refused(driver):
    with pytest.raises(OSError), driver.system.connect(1, 5):  # noqa: PT011
        pass


def test_launching_an_app_that_is_not_installed_says_so(driver):
    with pytest.raises(AppNotInstalledError, match=r"com\.example\.absent"):
        driver.apps.launch("com.example.absent")
