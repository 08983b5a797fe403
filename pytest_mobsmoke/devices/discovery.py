"""The devices that are in scope, on every platform."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pytest_mobsmoke.core.errors import DriverError, MobError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.registry import platforms_in_scope


def discover(settings: Settings, *, patient: bool = True) -> list[Device]:
    """The devices by platform, then by name. No two have the same name."""
    found: list[Device] = []
    for platform in platforms_in_scope(settings):
        try:
            found += platform.discover(settings) if patient else platform.discover_quickly(settings)
        except MobError:
            raise
        except Exception as error:
            problem = f"cannot list the {platform.name} devices: {type(error).__name__}: {error}"
            raise DriverError(problem) from error
    return with_unique_names(sorted(found, key=lambda each: (each.platform, each.name, each.id)))


def with_unique_names(devices: Sequence[Device]) -> list[Device]:
    """The devices, with its id added to each name that several share."""
    # Names become folder names, and some file systems ignore case.
    uses = Counter(device.name.casefold() for device in devices)
    return [
        replace(device, name=f"{device.name}-{device.id}")
        if uses[device.name.casefold()] > 1
        else device
        for device in devices
    ]
