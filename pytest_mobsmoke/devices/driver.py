"""What a platform must provide. A driver sends requests; it never waits for the screen.

Every call has a deadline. A failed request raises `DriverError` and is not sent again, unless it
is a read. A device that has gone raises `DeviceLostError`, and something that it cannot do,
`UnsupportedError` with the reason. Health probes call `apps` and `system` from other threads.
"""

from __future__ import annotations

import socket
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.ledger import Ledger
from pytest_mobsmoke.screen.geometry import Point

if TYPE_CHECKING:
    from pytest_mobsmoke.screen.tree import Screen


class Waypoint(NamedTuple):
    """Where a finger is, so many milliseconds into a gesture. It moves in straight lines."""

    ms: float
    x: float
    y: float


class Alert(NamedTuple):
    text: str
    buttons: list[str]


class Apps(Protocol):
    def resolve(self, name: str) -> str:
        """The id of the installed app that `open NAME` means. Ids cost no request."""

    def launch(self, app: str, *, url: str = "", arguments: Sequence[str] = ()) -> None:
        """Start the app or bring it to the front, and give it the URL if there is one."""

    def open_url(self, url: str, *, active_app: str | None) -> str | None:
        """Let the system open a URL. Returns the app that took it, if that is known."""

    def stop(self, app: str) -> None:
        """Returns once it has stopped. An app that is not running is no error."""

    def foreground(self) -> str | None:
        """The app in front; None for the home screen and the system's own screens."""

    def pid(self, app: str) -> int | None:
        """The main process; None when it is not running."""

    def installed(self) -> list[str]: ...

    def is_third_party(self, app: str) -> bool:
        """False for the home screen, and for apps that came with the device."""

    def install(self, path: Path) -> None: ...

    def uninstall(self, app: str) -> None: ...

    def clear_data(self, app: str) -> None: ...

    def set_permission(self, app: str, action: str, name: str, mode: str = "") -> None:
        """`action` is grant, deny or reset; `name` is as in the `settings permission` step."""

    def use_metro(self, app: str, host: str, port: int) -> None:
        """Point a React Native debug build at a bundler, from its next launch."""

    def push(self, app: str, payload: str) -> None:
        """Deliver a simulated notification."""

    def log(self, app: str, seconds: float) -> str:
        """What the app logged in the last so many seconds."""


class System(Protocol):
    def read_setting(self, name: str) -> Any:
        """JSON data that `restore_setting` takes; None when the setting cannot be put back."""

    def change_setting(self, name: str, values: Sequence[str]) -> str:
        """A device-wide `settings NAME VALUES...` step, or `orientation` or `fold`."""

    def restore_setting(self, name: str, saved: Any) -> None: ...

    def read_clipboard(self) -> str: ...

    def write_clipboard(self, text: str) -> None: ...

    def keyboard_shown(self) -> bool: ...

    def hide_keyboard(self) -> None:
        """Ask once. The caller checks whether it went."""

    def alert(self) -> Alert | None: ...

    def answer_alert(self, button: str) -> None: ...

    def telephony(self, action: str, number: str, text: str) -> None: ...

    def start_recording(self) -> None: ...

    def stop_recording(self, path: Path) -> None: ...

    def connect(self, port: int, timeout: float) -> socket.socket:
        """A connection to a port on the device's loopback. Raises `OSError` if none listens."""

    def expose_host_port(self, port: int) -> None:
        """Let the device reach this port of the host on its own loopback, until `close`."""


class Driver(Protocol):
    """Built as `Driver(device, settings, ledger)`, which sends nothing."""

    @property
    def device(self) -> Device: ...

    @property
    def ledger(self) -> Ledger: ...

    @property
    def apps(self) -> Apps: ...

    @property
    def system(self) -> System: ...

    @property
    def handle(self) -> Any:
        """The adbutils device or facebook-wda client, for users' own calls."""

    def start(self) -> None:
        """Clear a killed holder's leftovers, refuse if another tool drives it, wake it, connect.

        Raises `DeviceBlockedError`. It may be called again after `suspend`.
        """

    def refuse_if_held(self) -> None:
        """In place of `start`: raises its `DeviceInUseError` for a known tool, changing nothing."""

    def wake(self) -> None:
        """Turn the screen on if it is off. Raises `DeviceBlockedError` if it stays locked."""

    def suspend(self) -> None:
        """Give up UI automation, for a restart or another engine. Probes keep working."""

    def close(self) -> None:
        """Undo all that we started. Safe after a failed `start`, and on a lost device."""

    def capture(self) -> Screen:
        """One read of the UI tree, as it is now."""

    def screenshot(self) -> bytes:
        """PNG."""

    def tap(self, point: Point, hold_ms: int = 0) -> None: ...

    def double_tap(self, point: Point) -> None: ...

    def gesture(self, fingers: Sequence[Sequence[Waypoint]]) -> None:
        """Each finger lands on its first waypoint and lifts at its last."""

    def press_key(self, key: str, screen: Screen | None = None) -> None:
        """back, home, app-switcher, enter, action-button, or a `hardware-button` name.

        `screen` is the screen at rest, if it is at hand: on iOS, back is a button on it.
        """

    def set_text(self, text: str) -> None:
        """Replace the focused field's text. Any Unicode."""

    def type_text(self, text: str) -> None:
        """Add text at the end of the focused field. Any Unicode."""
