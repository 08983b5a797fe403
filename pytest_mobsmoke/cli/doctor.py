"""`mobsmoke doctor`: what is missing, and how to fix it. It changes nothing on a device."""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from pytest_mobsmoke.cli.device_flags import add_scope_flags, settings_from
from pytest_mobsmoke.cli.output import print_json
from pytest_mobsmoke.core.errors import MobError, ToolMissingError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.core.text import counted, printable
from pytest_mobsmoke.devices import avd
from pytest_mobsmoke.devices.android.adb import AdbServer, adb_program
from pytest_mobsmoke.devices.boot import Booter
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.discovery import discover
from pytest_mobsmoke.devices.ios.xcrun import find_xcrun
from pytest_mobsmoke.devices.selection import device_label, select
from pytest_mobsmoke.health.counters import check_counter_settings
from pytest_mobsmoke.leases.claims import claims_folder
from pytest_mobsmoke.leases.occupancy import holder_of
from pytest_mobsmoke.leases.store import Store
from pytest_mobsmoke.runner.station import check_builds

_PLATFORMS = ("android", "ios")


class Check(NamedTuple):
    name: str
    # "warn" is for what only some runs need; "fail" is for what would stop any run here.
    status: Literal["ok", "warn", "fail"]
    message: str
    hint: str = ""


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="mobsmoke doctor", description="Say what is missing, and how to fix it."
    )
    add_scope_flags(parser)
    parser.add_argument("--json", action="store_true", help="Print JSON.")
    arguments = parser.parse_args(argv)
    checks = list(_or_failure("settings", lambda: _all_checks(settings_from(arguments))))
    healthy = all(check.status != "fail" for check in checks)
    if arguments.json:
        print_json({"success": healthy, "data": {"checks": [each._asdict() for each in checks]}})
    else:
        for check in checks:
            lines = [*check.message.splitlines(), *check.hint.splitlines()]
            print(printable(f"{check.status:5} {check.name:9} " + f"\n{'':16}".join(lines)))
    return 0 if healthy else 1


def _or_failure(name: str, checks: Callable[[], Iterator[Check]]) -> Iterator[Check]:
    try:
        yield from checks()
    except MobError as error:
        yield Check(name, "fail", error.message, error.hint)


def _all_checks(settings: Settings) -> Iterator[Check]:
    devices: list[Device] = []

    def platform_checks(platform: str) -> Iterator[Check]:
        try:
            found = discover(replace(settings, platform=platform))
        except ToolMissingError:
            found = []  # A project may not need this platform. Its checks name the tool.
        devices.extend(found)
        yield from _android(found) if platform == "android" else _ios(found)

    yield from _or_failure("project", lambda: _project(settings))
    yield from _or_failure("leases", _leases)
    for platform in (settings.platform,) if settings.platform else _PLATFORMS:
        yield from _or_failure(platform, partial(platform_checks, platform))
    yield from _or_failure("devices", lambda: _devices(devices, settings))


def _project(settings: Settings) -> Iterator[Check]:
    if count := sum(not path.name.startswith("_") for path in settings.flows.rglob("*.ad")):
        yield Check("project", "ok", f"{counted(count, 'flow')} in {settings.flows}")
    else:
        hint = "Write one there, or set mob_flows. Python tests need none."
        yield Check("project", "warn", f"no flows in {settings.flows}", hint)
    if settings.engine == "agent-device" and not shutil.which("agent-device"):
        hint = "Install it with `npm install -g agent-device`, or use mob_engine = native."
        yield Check("project", "fail", "the engine agent-device is not on PATH", hint)
    check_builds(settings)
    check_counter_settings(settings)


def _leases() -> Iterator[Check]:
    store = Store()
    with store.guard():
        trial = store.folder / "doctor.json"
        store.write(trial, {})
        store.remove(trial)
    yield Check("leases", "ok", f"kept in {store.folder}; claims in {claims_folder()}")


def _android(devices: list[Device]) -> Iterator[Check]:
    server = AdbServer.from_environment()
    try:
        server.devices()
    except OSError as error:
        hint = "Start it with `adb start-server`, or check ANDROID_ADB_SERVER_HOST and _PORT."
        yield Check("android", "warn", f"no adb server at {server.address}: {error}", hint)
    else:
        found = counted(len(devices), "device")
        yield Check("android", "ok", f"the adb server at {server.address} has {found} in scope")
    try:
        yield Check("android", "ok", f"adb is {adb_program()}")
    except ToolMissingError as error:
        yield Check("android", "warn", error.message, error.hint)
    try:
        yield Check("android", "ok", f"AVDs to boot: {', '.join(avd.list_avds()) or 'none'}")
    except MobError as error:
        yield Check("android", "warn", f"{error.message}; only --mob-boot needs it", error.hint)


def _ios(devices: list[Device]) -> Iterator[Check]:
    if devices:
        yield Check("ios", "ok", f"{counted(len(devices), 'device')} in scope")
    elif find_xcrun():
        yield Check("ios", "warn", "no simulator is booted", "Boot one with --mob-boot=NAME.")
    else:
        hint = "Use a Mac, or name a running WebDriverAgent with --mob-wda=URL."
        if sys.platform == "darwin":
            hint = "Install Xcode, then run `sudo xcode-select -s /Applications/Xcode.app`."
        yield Check("ios", "warn", "xcrun was not found, so there are no simulators", hint)


def _devices(devices: list[Device], settings: Settings) -> Iterator[Check]:
    for device in devices:
        label = device_label(device)
        if device.blocked:
            yield Check("devices", "warn", f"{label} is blocked: {device.blocked}")
        elif holder := holder_of(device):
            refusal = holder.refusal(device)
            yield Check("devices", "warn", refusal.message, refusal.hint)
        else:
            yield Check("devices", "ok", f"{label} is free")
    if settings.virtual != "off":
        yield Check("devices", "ok", f"pytest runs on the virtual lab {settings.virtual} instead")
    elif settings.boot:
        for name in settings.boot:
            Booter(settings, print).find(name)
        yield Check("devices", "ok", f"pytest boots {', '.join(settings.boot)}")
    else:
        wanted = [each for each in settings.devices if each not in ("auto", "none")]
        selected = select(devices, replace(settings, devices=tuple(wanted) or ("all", "physical")))
        if all(device.blocked for device in selected):
            yield Check("devices", "fail", "every device is blocked")
