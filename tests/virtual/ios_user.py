"""Drives the lab's iOS devices with facebook-wda, unmodified."""

import gc
from xml.etree import ElementTree

import pytest
import wda

from tests.support.labs import SHOP

LAB_SPEC = "ios=2,iphones=1"
IOS, SECOND, IPHONE = "virtual-ios-1", "virtual-ios-2", "virtual-iphone-1"
SPRINGBOARD = "com.apple.springboard"
NO_WAITS = {"waitForIdleTimeout": 0, "animationCoolOffTimeout": 0}
# facebook-wda 1.5.4 never closes its sockets.
LEAKY_CLIENT = pytest.mark.filterwarnings("ignore:unclosed <socket:ResourceWarning")


@pytest.fixture
def iphone(lab):
    """The first simulator, in a session without a bundle id."""
    yield User(lab, IOS)
    gc.collect()


def url_of(lab, device):
    return dict(entry.split("=") for entry in lab.env["MOBSMOKE_WDA"].split(","))[device]


class User:
    def __init__(self, lab, device):
        self.lab, self.device, self.url = lab, device, url_of(lab, device)
        self.new_session()
        self.client.appium_settings(NO_WAITS)

    def new_session(self, **capabilities):
        """Given its session's id, the client resends nothing."""
        body = {"capabilities": {"alwaysMatch": capabilities}}
        self.session = wda.Client(self.url).http.post("/session", body).sessionId
        self.client = wda.Client(self.url, _session_id=self.session)

    def control(self, action, **arguments):
        return self.lab.control(self.device, action, **arguments)

    def get(self, path, **more):
        return self.client.http.get(f"/session/{self.session}{path}", **more).value

    def post(self, path, body=None, **more):
        return self.client.http.post(f"/session/{self.session}{path}", body, **more).value

    def open(self, page):
        self.post("/url", {"url": f"shop://{page}", "bundleId": SHOP})

    def tree(self):
        return ElementTree.fromstring(self.get("/source?format=xml"))

    def labels(self):
        shown = (each for each in self.tree().iter() if each.get("visible") == "true")
        return [each.get("label") for each in shown if each.get("label")]

    def tap(self, name):
        self.client(name=name).tap()

    def press(self, label):
        self.client(label=label).tap()

    def stroke(self, *fingers):
        """Each finger is a list of (milliseconds, x, y)."""

        def source(finger):
            first, *rest = (
                {"type": "pointerMove", "duration": ms, "x": x, "y": y} for ms, x, y in finger
            )
            steps = [first, {"type": "pointerDown"}, *rest, {"type": "pointerUp"}]
            return {"type": "pointer", "parameters": {"pointerType": "touch"}, "actions": steps}

        self.post("/actions", {"actions": [source(finger) for finger in fingers]})
