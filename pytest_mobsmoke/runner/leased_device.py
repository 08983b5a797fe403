"""A device that is leased, started and watched."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, suppress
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
from pytest_mobsmoke.core.records import Build, StepRecord
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.drivers import make_driver
from pytest_mobsmoke.devices.registry import platform_named
from pytest_mobsmoke.leases.lease import acquire
from pytest_mobsmoke.runner.builds import AppsUsed
from pytest_mobsmoke.runner.toolkit import Toolkit
from pytest_mobsmoke.session import restore
from pytest_mobsmoke.session.session import Session
from pytest_mobsmoke.session.watcher import Watcher

if TYPE_CHECKING:
    from pytest_mobsmoke.health.monitor import Monitor


class LeasedDevice:
    """Making a leased device takes the device, or raises `MobError` with nothing left held."""

    def __init__(
        self,
        device: Device,
        toolkit: Toolkit,
        holder: str,
        *,
        earmark: str = "",
        on_wait: Callable[[str], None] | None = None,
    ) -> None:
        if device.blocked:
            raise DeviceBlockedError(device.blocked)
        self.device, self.toolkit = device, toolkit
        self.lost = ""  # Why the device can no longer be used.
        self.notes: list[str] = []
        self.apps_used = AppsUsed(device.id, device.platform)
        # Called whenever a reading may have found something, while the device still answers.
        self.on_reading: Callable[[], None] = lambda: None
        self._apps_seen: set[str] = set()
        self._is_closed = False
        settings = toolkit.settings
        with ExitStack() as stack:
            self.lease = stack.enter_context(
                acquire(device, settings, holder, earmark=earmark, on_wait=on_wait)
            )
            self._driving = driving = stack.enter_context(ExitStack())
            self.driver = make_driver(device, settings, self.lease.ledger)
            driving.callback(self.driver.close)
            self.driver.start()
            self.restore_all_settings()
            driving.callback(self.restore_all_settings)
            self._install()
            self._set_up()
            self.monitor = self._make_monitor() if settings.health == "on" else None
            if self.monitor:
                driving.callback(lambda: self.on_reading())
                driving.callback(self.monitor.close)
                self.monitor.start()
            self._closing = stack.pop_all()

    def new_session(self, **options: Any) -> Session:
        """A session on this device, watched by its monitor."""
        toolkit = self.toolkit
        return Session(
            self.driver,
            toolkit.settings,
            toolkit.commands,
            secrets=toolkit.secrets,
            watcher=self.monitor or Watcher(),
            on_step=self._step_finished,
            **options,
        )

    def note_app(self, app: str | None) -> None:
        """Remember an app that a test was about, with its version, unless it is the system's."""
        if not app or app in self._apps_seen:
            return
        self._apps_seen.add(app)
        with suppress(DriverError, UnsupportedError):
            if self.driver.apps.is_third_party(app):
                self.apps_used.opened.append(build := Build(app))
                build.version = self.driver.apps.version(app)

    def take_health_faults(self) -> list[str]:
        """Hand over the reasons for which a health check that was asked for did not happen."""
        if self.monitor is None:
            return []
        settings, faults = self.toolkit.settings, self.monitor.take_faults()
        if settings.counter_rules and not settings.counters:
            faults.append(
                Phrase("mob_counter_rules was not checked, since there is no ", setting("counters"))
            )
        return faults

    def keep_settings(self, scope: str) -> None:
        """Let the settings that were changed so far last until this scope is restored."""
        if not self._is_closed:
            restore.keep_settings(self.driver, scope)

    def restore_settings(self, *scopes: str) -> None:
        """Put back the settings that no scope keeps, and those of these scopes."""
        try:
            if not (self.lost or self._is_closed):
                self.notes += restore.restore_settings(self.driver, *scopes)
        except DeviceLostError:
            pass  # The next reading finds that, and the ledger keeps them for the next holder.

    def restore_all_settings(self) -> None:
        """Put back every setting, also what an earlier holder left."""
        self.notes += restore.restore_all_settings(self.driver)

    def close(self) -> None:
        """Take the last reading, put the device back and release it. Never raises `MobError`."""
        self._end(self._closing)

    def shut_down(self) -> None:
        """Let go as `close` does, and then stop the device while it is still leased."""
        from pytest_mobsmoke.devices.boot import shut_down

        self._end(self._driving)
        shut_down(self.device, self.toolkit.settings)

    def _end(self, stack: ExitStack) -> None:
        self._is_closed = True
        try:
            stack.close()
        except DeviceLostError as error:
            self.lost = self.lost or error.message
        except MobError as error:
            self.notes.append(f"could not tidy up: {error.message}")

    def _install(self) -> None:
        settings, platform = self.toolkit.settings, self.device.platform
        if not settings.install:
            return
        builds = platform_named(platform, settings).read_builds(settings.install)
        if not builds:
            self.notes.append(
                Phrase(setting("install"), f" has no {platform} build, so nothing was installed")
            )
        for build in builds:
            self.driver.apps.install(*build.files)
            self.apps_used.installed.append(Build(build.id, build.version))

    def _set_up(self) -> None:
        settings, system = self.toolkit.settings, self.driver.system
        for port in settings.reverse:
            system.expose_host_port(int(port))
        if settings.animations == "off":
            try:
                restore.save_setting(self.driver, "animations")
                restore.change_setting(self.driver, "animations", ["off"])
            except UnsupportedError as error:
                self.notes.append(f"animations stay on: {error.message}")
            self.keep_settings("lease")

    def _make_monitor(self) -> Monitor:
        from pytest_mobsmoke.health.monitor import Monitor
        from pytest_mobsmoke.health.probe import Probe

        settings = self.toolkit.settings
        probes = self.toolkit.extensions.gather(
            "mobsmoke_health_probes", device=self.device, driver=self.driver, settings=settings
        )
        if not all(isinstance(probe, Probe) for probe in probes):
            raise InvalidArgsError("mobsmoke_health_probes must return instances of Probe")
        app = settings.app_for(self.device.platform)
        apps = self.driver.apps
        only_app = app and apps.resolve(app)
        return Monitor(probes, settings, only_app, self._stop_app, apps.is_third_party)

    def _step_finished(self, step: StepRecord) -> None:
        self.on_reading()
        self.toolkit.extensions.hook.mobsmoke_step_finished(device=self.device, step=step)

    def _stop_app(self, app: str) -> None:
        self.on_reading()  # A late crash's dialog is evidence, and stopping the app clears it.
        with suppress(DriverError):
            self.driver.apps.stop(app)
