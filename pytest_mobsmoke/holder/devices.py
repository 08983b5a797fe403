"""Which device a session takes, and whether a later command means the same one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pytest_mobsmoke.core.configuration import load_settings
from pytest_mobsmoke.core.errors import (
    DeviceBlockedError,
    DeviceNotFoundError,
    InvalidArgsError,
    UnauthorizedError,
)
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.discovery import discover
from pytest_mobsmoke.devices.selection import device_label, select
from pytest_mobsmoke.leases.pool import reserved_device
from pytest_mobsmoke.leases.reservations import Reservations, not_reserved
from pytest_mobsmoke.leases.store import Store
from pytest_mobsmoke.runner.station import Station
from pytest_mobsmoke.runner.toolkit import Toolkit


def session_settings(given: Mapping[str, Any]) -> Settings:
    """The project's settings, less those that choose the devices of a whole run."""
    settings = load_settings(given)
    return replace(
        settings,
        devices=settings.devices if given.get("devices") else (),
        boot=settings.boot if given.get("boot") else (),
        pool=None,
        shutdown=False,
    )


def take_device(toolkit: Toolkit, settings: Settings, holder: str, *, any_free: bool) -> Station:
    booted: list[str] = []
    if settings.boot:
        from pytest_mobsmoke.devices.boot import Booter

        booter = Booter(settings, lambda _: None)
        try:
            booted = booter.boot()
        finally:
            booter.stop([], keep=booted)  # Only what failed to come up.
    if any_free and not (settings.devices or booted or settings.tenant):
        settings = replace(settings, devices=("all",))
    choices = select(
        discover(settings), settings, booted=booted, reserved=reserved_device(settings)
    )
    if not choices or (len(choices) > 1 and not any_free):
        raise InvalidArgsError(
            f"a session takes one device, and the selection has {len(choices)}",
            hint="Name one with --device; `mobsmoke devices` lists them.",
        )
    for device in choices[:-1]:
        try:
            return Station(device, toolkit, holder)
        except DeviceBlockedError:
            continue
    return Station(choices[-1], toolkit, holder)


def require_same_device(station: Station, given: Mapping[str, Any]) -> None:
    """Flags cannot move a session, so those that point elsewhere are refused."""
    device, own = station.device, station.toolkit.settings
    for key in ("run_id", "lease_id"):
        if given.get(key) and getattr(own, key) not in ("", given[key]):
            raise UnauthorizedError(
                f"the session belongs to another {key.removesuffix('_id')}",
                reason="LEASE_SCOPE_MISMATCH",
            )
    if not given.keys() - {"tenant", "run_id", "lease_id"}:
        return
    asked = session_settings(given)
    if not _is_in_scope(device, asked, given):
        raise DeviceNotFoundError(f"the session's device, {device_label(device)}, is out of scope")
    platform = given.get("platform", device.platform)
    named = not asked.devices or select([device], asked, missing_ok=True)
    if platform != device.platform or not named:
        raise InvalidArgsError(
            f"the session is on {device_label(device)}, not on the device that the flags name",
            hint="Leave them out, `close` the session, or start another with --session NAME.",
            reason="session_on_other_device",
        )


def _is_in_scope(device: Device, asked: Settings, given: Mapping[str, Any]) -> bool:
    if device.platform == "android":
        return "android_allowlist" not in given or device.id in asked.android_allowlist
    return "ios_simulator_set" not in given or device.simulator_set == str(asked.ios_simulator_set)


def require_reservation(station: Station) -> None:
    """A tenant's session lasts no longer than its reservation."""
    settings = station.toolkit.settings
    if not settings.tenant:
        return
    store = Store()
    with store.guard():
        reservation = Reservations(store).on(station.device)
    if not (reservation and reservation.belongs_to(settings)):
        raise not_reserved(settings, device_label(station.device))
