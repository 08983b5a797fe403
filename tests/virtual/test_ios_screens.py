"""What facebook-wda sees and does on the virtual iPhone's screen."""

from xml.etree import ElementTree

import pytest
import wda
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.labs import SHOP, eventually, taps
from tests.support.needs import shared
from tests.virtual.ios_user import (  # noqa: F401
    IOS,
    IPHONE,
    LAB_SPEC,
    LEAKY_CLIENT,
    SPRINGBOARD,
    User,
)

pytestmark = LEAKY_CLIENT


def test_facebook_wda_signs_in_and_pays(iphone):
    app = wda.Client(iphone.url).session(SHOP)
    app(name="email").set_text("ada@example.com")
    app(label="Sign in").tap()
    app(label="Order 3").tap()
    app(label="Pay").tap()
    assert app(name="title").get().text == "Details of order 3"
    assert iphone.control("app")["status"] == "Paid"
    app(label="Back").tap()
    assert app(labelContains="Refre").exists
    app.close()
    assert not iphone.control("app")["running"]


def test_an_empty_field_gives_its_placeholder_as_its_value(iphone):
    iphone.open("start")
    email, password = iphone.client(name="email").get(), iphone.client(name="password").get()
    assert (email.value, password.value) == ("Email", "Password")
    email.set_text("ada")
    password.set_text("abcd\b")
    assert (email.value, password.value) == ("ada", "•••")
    email.clear_text()
    assert email.value == "Email"


def test_keys_with_no_field_are_lost_without_an_error(iphone):
    iphone.open("start")
    iphone.client.send_keys("ada")
    assert iphone.control("app")["fields"] == {"email": "", "password": ""}
    with pytest.raises(wda.WDARequestError, match="no such element"):
        iphone.get("/element/active")


def test_a_hidden_rows_label_has_a_frame_on_the_screen(iphone):
    iphone.open("orders")
    cell, label = iphone.tree().findall(".//*[@label='Order 30']")
    assert cell.get("visible") == label.get("visible") == "false"
    assert int(label.get("y")) < 844 < int(cell.get("y"))
    assert "visible=" not in iphone.get("/source?excluded_attributes=visible")


def test_the_source_uses_the_attributes_of_real_ones(iphone):
    real = ElementTree.parse(shared("captures/ios/source/settings-phone-chinese.xml"))
    newer = {"traits", "placeholderValue", "bundleId", "processId", "accessible", "index"}
    iphone.client.app_launch("com.apple.Preferences")
    ours = {name for element in iphone.tree().iter() for name in element.attrib}
    assert ours - newer == {name for element in real.iter() for name in element.attrib} - newer


def test_json_has_short_types_and_switches_as_text(iphone):
    root = iphone.client.source(format="json")
    assert (root["type"], root["isEnabled"], root["value"]) == ("Application", "1", None)


def test_the_source_is_in_points_and_a_screenshot_in_pixels(iphone):
    assert tuple(iphone.client.window_size()) == (390, 844)
    assert iphone.client.screenshot().size == (1170, 2532)
    assert iphone.client.scale == 3
    iphone.client.appium_settings({"animationCoolOffTimeout": 2})
    iphone.client.orientation = wda.LANDSCAPE
    assert iphone.tree().get("width") == "844"


def test_deep_elements_vanish_silently(iphone):
    for depth, limit, found in ((40, 50, True), (55, 50, False), (55, 62, True), (70, 99, False)):
        iphone.client.appium_settings({"snapshotMaxDepth": limit})
        iphone.open(f"nodes?count=1&depth={depth}")
        assert ("Target" in iphone.labels()) is found


def test_settings_leads_to_about_and_an_edge_swipe_leads_back(iphone):
    iphone.client.app_launch("com.apple.Preferences")
    iphone.press("General")
    iphone.press("About")
    assert "iOS Version" in iphone.labels()
    iphone.stroke([(0, 100, 400), (300, 380, 400)])
    assert "iOS Version" in iphone.labels()
    iphone.stroke([(0, 1, 400), (300, 300, 400)])
    assert iphone.tree().find(".//XCUIElementTypeNavigationBar").get("name") == "General"


@pytest.mark.parametrize(
    ("fingers", "status"),
    [
        ([[(0, 200, 600), (200, 200, 300)]], "fling up"),
        ([[(0, 200, 600), (200, 200, 300), (100, 200, 300)]], "swipe up"),
        ([[(0, 200, 600), (800, 200, 600)]], "long press"),
        ([[(0, 180, 500), (200, 80, 500)], [(0, 220, 500), (200, 320, 500)]], "pinch out"),
    ],
)
def test_pointer_actions_make_gestures(iphone, fingers, status):
    iphone.open("gestures")
    iphone.stroke(*fingers)
    assert iphone.control("app")["status"] == status


def test_a_drags_duration_is_the_press_before_it_moves(iphone):
    iphone.open("gestures")
    iphone.client.swipe(200, 600, 200, 350, 2)
    assert iphone.control("inputs")[-1]["ms"] == 2600


def test_an_alert_is_read_and_answered(iphone):
    iphone.open("dialogs")
    alert = iphone.client.alert
    assert not alert.exists
    for answer, status in ((alert.accept, "Accepted"), (alert.dismiss, "Cancelled")):
        iphone.press("Show alert")
        assert alert.text == "Empty the cart?\nThis cannot be undone."
        assert alert.buttons() == ["Cancel", "OK"]
        answer()
        assert iphone.control("app")["status"] == status


def test_a_system_alert_is_missing_from_a_bundle_sessions_source(iphone):
    iphone.open("dialogs")
    iphone.press("Use camera")
    assert iphone.tree().get("bundleId") == SPRINGBOARD
    assert "Don’t Allow" in iphone.labels()
    iphone.new_session(bundleId=SHOP, forceAppLaunch=False)
    assert "Allow" not in iphone.labels()
    iphone.client.appium_settings({"respectSystemAlerts": True})
    iphone.press("Allow")
    assert iphone.control("app")["granted"] == ["camera"]


def test_the_keyboard_goes_only_by_a_key_that_it_has(iphone):
    iphone.open("keyboard")
    for has_key in (True, False):
        iphone.control("configure", hide_key=has_key)
        iphone.tap("note")
        assert iphone.tree().find(".//XCUIElementTypeKeyboard") is not None
        if has_key:
            iphone.post("/wda/keyboard/dismiss", {"keyNames": ["Hide keyboard"]})
        else:
            with pytest.raises(wda.WDARequestError, match="invalid element state"):
                iphone.post("/wda/keyboard/dismiss", {"keyNames": ["Hide keyboard"]})
        assert iphone.control("app")["keyboard"] is not has_key


def test_a_spinner_holds_a_tap_until_idle_waits_are_off(iphone, lab):
    iphone.open("loading?ms=600000")
    iphone.client.tap(10, 700)
    iphone.client.appium_settings({"waitForIdleTimeout": 600})
    with pytest.raises(wda.usbmux.exceptions.HTTPError, match="timed out"):
        iphone.post("/wda/tap", {"x": 10, "y": 700}, timeout=0.3)
    assert len(taps(lab, IOS)) == 1
    iphone.control("launch", url="shop://start")
    eventually(lambda: len(taps(lab, IOS)) == 2)


def test_only_a_simulator_shares_its_pasteboard(iphone, lab):
    for user, kept in ((iphone, "Café"), (User(lab, IPHONE), "")):
        user.client.set_clipboard("Café")
        assert user.control("app")["clipboard"] == kept


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.text(st.characters(exclude_categories=("Cs", "Cc", "Cn")), min_size=1))
def test_any_typed_text_comes_back_in_the_source(iphone, text):
    iphone.open("fields")
    iphone.tap("plain")
    iphone.post("/wda/keys", {"value": [text]})
    assert iphone.tree().find(".//*[@name='plain']").get("value") == text
