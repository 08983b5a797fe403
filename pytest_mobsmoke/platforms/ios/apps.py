"""Apps on iOS: their lives through WebDriverAgent, their files through Apple's tools."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.errors import (
    AppNotInstalledError,
    DriverError,
    InvalidArgsError,
    UnsupportedError,
)
from pytest_mobsmoke.core.phrases import Mention, Phrase, setting
from pytest_mobsmoke.core.text import did_you_mean, version_label
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.driver import Apps, Extras
from pytest_mobsmoke.platforms.ios import app_data
from pytest_mobsmoke.platforms.ios.agent import RefusedError
from pytest_mobsmoke.platforms.ios.agent_session import AgentSession
from pytest_mobsmoke.platforms.ios.devicectl import devicectl, knows
from pytest_mobsmoke.platforms.ios.permissions import Permissions
from pytest_mobsmoke.platforms.ios.processes import FOREGROUND, NOT_RUNNING, AppProcess, Processes
from pytest_mobsmoke.platforms.ios.simulators import Simctl
from pytest_mobsmoke.platforms.ios.xcrun import find_xcrun

SAFARI = "com.apple.mobilesafari"
_STOCK_APPS = {"settings": "com.apple.Preferences", "safari": SAFARI}
_LAUNCH_SECONDS = 60
_HANDOVER_SECONDS = 5
_SWITCH_SECONDS = 2
_INSTALL_SECONDS = 300
_UNKNOWN_APP = re.compile(r"FBSOpenApplicationErrorDomain Code=4|NotFound|not installed|nil for")


class IosApps(Apps):
    """The apps of an iPhone or a simulator."""

    def __init__(
        self, device: Device, session: AgentSession, processes: Processes, simctl: Simctl
    ) -> None:
        self._device = device
        self._session = session
        self._processes = processes
        self._simctl = simctl
        self._permissions = Permissions(simctl, processes)
        self._resolved = dict(_STOCK_APPS)
        self._handlers: dict[str, str | None] = {}  # The app that each URL scheme last led to.

    def resolve(self, name: str) -> str:
        if "." in name:
            return name
        wanted = name.casefold()
        if wanted not in self._resolved:
            names = self._display_names(f"finding the app {name!r} by name, not by bundle id,")
            matches = sorted(app for app, shown in names.items() if shown.casefold() == wanted)
            if len(matches) > 1:
                raise InvalidArgsError(f"several apps are named {name!r}: {', '.join(matches)}")
            if not matches:
                hint = did_you_mean(name, (shown.lower() for shown in names.values()))
                raise AppNotInstalledError(f"no installed app is named {name!r}", hint=hint)
            self._resolved[wanted] = matches[0]
        return self._resolved[wanted]

    def launch(
        self,
        app: str,
        *,
        url: str = "",
        arguments: Sequence[str] = (),
        extras: Extras | None = None,
    ) -> None:
        arguments = [*arguments, *_as_arguments(extras or {})]
        if app in self._processes.known_apps():  # An end that the launch would hide is seen first.
            self._processes.look(app)
        try:
            # A URL request takes no arguments.
            if arguments or not url:
                body = {"bundleId": app, "arguments": arguments}
                self._session.act("/wda/apps/launch", body, extra_seconds=_LAUNCH_SECONDS)
                self._note_launch(app, 0)
            if url:
                body = {"bundleId": app, "url": url}
                self._session.act("/url", body, extra_seconds=_LAUNCH_SECONDS)
                self._note_launch(app, _HANDOVER_SECONDS)
        except RefusedError as error:
            if _UNKNOWN_APP.search(error.message):
                raise self._not_installed(app) from None
            raise

    def _note_launch(self, app: str, seconds: float) -> None:
        """WebDriverAgent answers a failed launch with success, and a URL before its app is up."""
        for _ in self._session.polling(seconds):
            if (state := self._processes.state(app)) == FOREGROUND:
                break
        if state <= NOT_RUNNING:
            self._session.refuse_if_locked(self._device.name)
            with suppress(UnsupportedError, DriverError):
                if app not in self.installed():
                    raise self._not_installed(app)
        self._processes.launched(app)

    def _not_installed(self, app: str) -> AppNotInstalledError:
        return AppNotInstalledError(
            f"{app} is not installed on {self._device.name}",
            hint=Phrase("Check the bundle id, or install the app with ", setting("install"), "."),
        )

    def open_url(self, url: str, *, active_app: str | None) -> str | None:
        if self._device.kind == "device":
            is_web = url.lower().startswith(("http://", "https://"))
            if not (app := active_app or (SAFARI if is_web else None)):
                raise InvalidArgsError(
                    f"on an iPhone, {url} needs an app to open it",
                    hint=Phrase("Write ", Mention("step", "open", "APP URL"), "."),
                )
            self.launch(app, url=url)
            return app
        if active_app:
            self._processes.look(active_app)
        return self._hand_over(url)

    def _hand_over(self, url: str) -> str | None:
        """The reply can come while another app is still in front, which is not the one to watch."""
        scheme, before = url.partition(":")[0].lower(), self.foreground()
        self._session.act("/url", {"url": url}, extra_seconds=_LAUNCH_SECONDS)
        for _ in self._session.polling(_SWITCH_SECONDS if before else _HANDOVER_SECONDS):
            handler = self.foreground()
            if handler and (handler != before or handler == self._handlers.get(scheme)):
                break
        self._handlers[scheme] = handler
        return handler

    def stop(self, app: str) -> None:
        if process := self._processes.expect_stop(app):
            if not self._session.act("/wda/apps/terminate", {"bundleId": app}):
                process.stop_requested = False  # It went by itself, just ahead of us.
            if self._processes.look(app) is process:
                process.stop_requested = False
                raise DriverError(f"{app} is still running after it was told to stop")

    def stop_without_agent(self, process: AppProcess) -> bool:
        """Whether simctl stopped it, which it can on a simulator on this Mac."""
        if self._simctl.available:
            with suppress(DriverError):
                self._simctl("terminate", process.app)
                process.stop_requested = True
                return True
        return False

    def foreground(self) -> str | None:
        """A share sheet or a picker is listed beside the app that shows it."""
        listed, known = self._processes.in_front(), self._processes.known_apps()
        for app in sorted(listed, key=lambda app: app not in known):
            return self._processes.saw_in_front(app, listed[app]).app
        return None

    def pid(self, app: str) -> int | None:
        process = self._processes.look(app)
        return process.pid if process else None

    def installed(self) -> list[str]:
        return sorted(self._display_names("listing apps"))

    def version(self, app: str) -> str:
        from pytest_mobsmoke.platforms.ios.builds import read_build

        if self._simctl.available:
            return read_build(Path(self._simctl("get_app_container", app).strip())).version
        if self._device.kind == "device" and knows(self._device):
            for each in self._apps_on_phone():
                if each["bundleIdentifier"] == app:
                    return version_label(each.get("version"), each.get("bundleVersion"))
        return ""

    def is_third_party(self, app: str) -> bool:
        return not app.startswith("com.apple.")

    def install(self, *files: Path) -> None:
        from pytest_mobsmoke.platforms.ios.builds import installable

        for app in self._processes.known_apps():
            self._processes.expect_stop(app)
        for path in files:
            with installable(path) as build:
                self._manage("install", str(build))

    def uninstall(self, app: str) -> None:
        self._processes.expect_stop(app)
        self._manage("uninstall", app)

    def clear_data(self, app: str) -> None:
        self._simctl.require("clearing an app's data")
        try:
            container = app_data.data_container(self._simctl, app)
        except DriverError:
            if app in self.installed():
                raise
            raise self._not_installed(app) from None
        self.stop(app)
        app_data.empty(self._simctl, app, container)

    def set_permission(self, app: str, action: str, name: str, mode: str = "") -> None:
        self._permissions.change(app, action, name, mode)

    def set_permissions(self, app: str, actions: Mapping[str, str]) -> None:
        self._permissions.change_many(app, actions)

    def use_metro(self, app: str, host: str, port: int) -> None:
        self._simctl.require("pointing an app at Metro")
        for key, value in (("RCT_jsLocation", f"{host}:{port}"), ("RCT_packager_scheme", "http")):
            self._simctl("spawn", "defaults", "write", app, key, "-string", value)

    def push(self, app: str, payload: str) -> None:
        self._simctl.require("a simulated notification")
        self._simctl("push", app, "-", stdin=payload)

    def log(self, app: str, seconds: float) -> str:
        self._simctl.require("reading an app's log")
        return self._simctl.log(app, seconds)

    def _manage(self, verb: str, subject: str) -> None:
        self._resolved = dict(_STOCK_APPS)
        self._permissions.forget()
        if self._device.kind == "device" and find_xcrun():
            where = ("--device", self._device.id)
            devicectl("device", verb, "app", *where, subject, seconds=_INSTALL_SECONDS)
        else:
            self._simctl.require(f"{verb}ing an app")
            self._simctl(verb, subject, seconds=_INSTALL_SECONDS)

    def _apps_on_phone(self) -> Any:
        where = ("--device", self._device.id)
        if apps := devicectl("device", "info", "apps", *where, "--include-all-apps").get("apps"):
            return apps
        raise DriverError("cannot read devicectl's list of apps")  # Some come with iOS.

    def _display_names(self, purpose: str) -> dict[str, str]:
        if self._device.kind == "device" and find_xcrun():
            return {app["bundleIdentifier"]: app.get("name", "") for app in self._apps_on_phone()}
        self._simctl.require(purpose)
        return self._simctl.display_names()


def _as_arguments(extras: Extras) -> list[str]:
    """`-KEY VALUE` sets a user default. A flag goes bare, where apps look for it under Maestro."""
    words = []
    for key, value in extras.items():
        is_flag = isinstance(value, bool)
        name = key if is_flag or key.startswith("-") else f"-{key}"
        words += [name, str(value).lower() if is_flag else str(value)]
    return words
