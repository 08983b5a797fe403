"""An iPhone or a simulator, driven through WebDriverAgent."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pytest_mobsmoke.core.errors import (
    DeviceBlockedError,
    DeviceLostError,
    DriverError,
    InvalidArgsError,
    MobError,
    UnsupportedError,
)
from pytest_mobsmoke.core.phrases import Phrase, setting
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.driver import Driver, Traits, Waypoint
from pytest_mobsmoke.devices.ledger import Ledger
from pytest_mobsmoke.devices.retry import retry_read
from pytest_mobsmoke.platforms.ios import touch
from pytest_mobsmoke.platforms.ios.agent import Agent, RefusedError, usbmux_url
from pytest_mobsmoke.platforms.ios.agent_session import AgentSession
from pytest_mobsmoke.platforms.ios.apps import IosApps
from pytest_mobsmoke.platforms.ios.identity import check_identity
from pytest_mobsmoke.platforms.ios.keyboard import Keyboard
from pytest_mobsmoke.platforms.ios.library import import_wda
from pytest_mobsmoke.platforms.ios.phone_runner import PhoneRunner
from pytest_mobsmoke.platforms.ios.processes import SPRINGBOARD, Processes
from pytest_mobsmoke.platforms.ios.runner import Runner
from pytest_mobsmoke.platforms.ios.simulator_runner import SimulatorRunner
from pytest_mobsmoke.platforms.ios.simulators import Simctl
from pytest_mobsmoke.platforms.ios.system import IosSystem
from pytest_mobsmoke.platforms.ios.tree import parse_ios
from pytest_mobsmoke.platforms.ios.visibility import are_visible
from pytest_mobsmoke.screen.geometry import Point, Rect
from pytest_mobsmoke.screen.tree import Node, Screen

if TYPE_CHECKING:
    from pytest_mobsmoke.health.probe import Probe

_BUTTONS = {"volume-up": "volumeUp", "volume-down": "volumeDown", "action-button": "action"}
_KEYS = {"enter": "\n", "backspace": "\b", "tab": "\t"}
_GREETING_SECONDS = 15
_SIGN = Phrase(
    "Have it signed and started with ", setting("wda_team", "ID"), ", or start it from Xcode."
)


class IosDriver(Driver):
    """The driver starts its own WebDriverAgent, unless it is given a running one."""

    apps: IosApps
    system: IosSystem

    def __init__(self, device: Device, settings: Settings, ledger: Ledger) -> None:
        super().__init__(device, settings, ledger)
        self.session = AgentSession(settings, ledger)
        self.processes = Processes(self.session)
        self.simctl = Simctl(device, settings.timeout_scale)
        self.apps = IosApps(device, self.session, self.processes, self.simctl)
        self.system = IosSystem(
            device, ledger, self.session, self.simctl, lambda: retry_read(self.capture)
        )
        self._keyboard = Keyboard(self.session)
        self._runner: Runner | None = None
        if not device.wda_url and device.kind == "simulator":
            self._runner = SimulatorRunner(device, settings, ledger)
        elif not device.wda_url and settings.wda_team:
            self._runner = PhoneRunner(device, settings, ledger)
        self.traits = Traits(
            scroll_fraction=0.65,
            scroll_ms=300,
            tree_in_points=True,
            keyboard_shows_focus=True,
            grant_stops_app=True,
            shares_host_loopback=device.kind == "simulator",
            starts_slowly=self._runner is not None,
        )

    @property
    def handle(self) -> Any:
        """Given a session id, facebook-wda registers none of its callbacks that resend actions."""
        return import_wda().Client(self.session.agent.url, _session_id=self.session.attach())

    def start(self) -> None:
        device = self.device
        if device.blocked:
            raise DeviceBlockedError(f"{device.name}: {device.blocked}")
        try:
            if self._runner:
                self.session.use(self._runner.start())
            else:
                self.session.use(Agent(device.wda_url or usbmux_url(device.id)))
                check_identity(device, self.session.agent, self.settings.scaled(_GREETING_SECONDS))
            self.session.attach()
            self.wake()
        except (DeviceLostError, DriverError) as error:
            hint = _SIGN if device.kind == "device" and not self._runner else error.hint
            raise DeviceBlockedError(error.message, hint=hint) from None

    def wake(self) -> None:
        if self.session.read("/wda/locked"):
            with suppress(RefusedError):
                self.session.act("/wda/unlock")
            self.session.refuse_if_locked(self.device.name)

    def suspend(self) -> None:
        """WebDriverAgent stays up, since the probes read through it."""
        self.session.end()

    def close(self) -> None:
        self.system.stop_recording(None)
        with suppress(MobError):
            self.session.close()
        if self._runner:
            with suppress(MobError):
                self._runner.stop()

    def probes(self) -> list[Probe]:
        from pytest_mobsmoke.platforms.ios.health.probes import ios_probes

        return ios_probes(self, self.settings)

    def capture(self) -> Screen:
        return self._read_tree(with_visible=True)

    def sketch(self) -> Screen:
        """The tree without the device's word on what is visible, at a tenth of the cost."""
        return self._read_tree(with_visible=False)

    def are_visible(self, nodes: Sequence[Node]) -> bool:
        """Whether these nodes of a sketch are still in their places, and visible."""
        return are_visible(self.session, nodes)

    def _read_tree(self, *, with_visible: bool) -> Screen:
        source = self.session.source(with_visible=with_visible)
        try:
            screen = parse_ios(str(source))
        except InvalidArgsError as error:
            raise DriverError(f"WebDriverAgent sent a broken tree: {error.message}") from None
        if screen.app and screen.pid and screen.app != SPRINGBOARD:
            self.processes.saw_in_front(screen.app, screen.pid)
        return screen

    def screenshot(self) -> bytes:
        with suppress(ValueError, TypeError):
            if (image := base64.b64decode(self.session.read("/screenshot")))[1:4] == b"PNG":
                return image
        raise DriverError("WebDriverAgent's screenshot is not a PNG image")

    def tap(self, point: Point, hold_ms: int = 0) -> None:
        if hold_ms:
            body = {**point._asdict(), "duration": hold_ms / 1000}
            self.session.act("/wda/touchAndHold", body, extra_seconds=hold_ms / 1000)
        else:
            self.session.act("/wda/tap", point._asdict())

    def double_tap(self, point: Point) -> None:
        self.session.act("/wda/doubleTap", point._asdict())

    def gesture(self, fingers: Sequence[Sequence[Waypoint]]) -> None:
        seconds = max(finger[-1].ms for finger in fingers) / 1000
        body = {"actions": touch.pointer_actions(fingers)}
        self.session.act("/actions", body, extra_seconds=seconds)

    def press_key(self, key: str, screen: Screen | None = None) -> None:
        if key == "back":
            self._go_back(screen or retry_read(self.capture))
        elif key == "home":
            self.processes.all_left_front()
            self.session.sessionless("POST", "/wda/homescreen", {})
        elif key == "app-switcher":
            self.processes.all_left_front()
            size = self.session.read("/window/size")
            x, y = size["width"] / 2, size["height"]
            self.gesture(
                [[Waypoint(0, x, y - 1), Waypoint(400, x, y / 2), Waypoint(1000, x, y / 2)]]
            )
        elif key in _KEYS:
            self._keyboard.send(_KEYS[key])
        elif key in _BUTTONS:
            self.session.act("/wda/pressButton", {"name": _BUTTONS[key]})
        elif key in ("sleep", "lock", "wake", "power"):
            wakes = key == "wake" or (key == "power" and self.session.read("/wda/locked"))
            self.session.act("/wda/unlock" if wakes else "/wda/lock")
        else:
            raise UnsupportedError(f"iOS has no {key} button that a tool can press")

    def set_text(self, text: str) -> None:
        self._keyboard.replace(text)

    def type_text(self, text: str, screen: Screen | None = None) -> None:
        self._keyboard.type(text)

    def erase_text(self, count: int) -> None:
        if count:
            self._keyboard.type("\b" * count)

    def focused_rect(self) -> Rect | None:
        return self._keyboard.focused_rect()

    def _go_back(self, screen: Screen) -> None:
        if button := touch.back_button(screen):
            self.tap(button)
        else:
            width, middle = screen.viewport.width, screen.viewport.height / 2
            self.gesture([[Waypoint(0, 1, middle), Waypoint(300, width * 0.8, middle)]])
