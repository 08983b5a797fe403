"""`mobsmoke devices`: what is there, and who holds it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pytest_mobsmoke.cli.flags import device_parser, given_settings
from pytest_mobsmoke.cli.output import print_result, remark
from pytest_mobsmoke.core.text import one_line
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.discovery import discover
from pytest_mobsmoke.devices.selection import select
from pytest_mobsmoke.leases.holder import Holder
from pytest_mobsmoke.leases.occupancy import holder_of
from pytest_mobsmoke.report.columns import pad, width
from pytest_mobsmoke.runner.conftests import settings_with_platforms
from pytest_mobsmoke.runner.lab import wanted_lab

_NONE_FOUND = "No device was found. `mobsmoke doctor` says what is missing."


def main(argv: list[str]) -> int:
    """Run the command."""
    parser = device_parser("devices", "List the devices in scope, and who holds them.")
    arguments = parser.parse_args(argv)
    settings = settings_with_platforms(given_settings(arguments))
    devices = discover(settings)
    if arguments.devices:
        devices = select(devices, replace(settings, boot=(), pool=None))
    found = [(device, holder_of(device, settings)) for device in devices]
    text = _table(found) if found else _NONE_FOUND
    print_result({"devices": [_as_json(*each) for each in found]}, text, as_json=arguments.json)
    if spec := wanted_lab({}):
        remark(f"note: runs and sessions here take a virtual lab instead (mob_virtual = {spec})")
    return 0


def _as_json(device: Device, holder: Holder | None) -> dict[str, Any]:
    return {
        "id": device.id,
        "name": device.name,
        "platform": device.platform,
        "kind": device.kind,
        "os_version": device.os_version,
        "osVersion": device.os_version,
        "target": "mobile",
        "booted": True,
        "host": device.host,
        "status": "held" if holder else "blocked" if device.blocked else "free",
        "blocked": device.blocked,
        "holder": holder and {"kind": holder.kind, **holder.to_record()},
    }


def _as_row(device: Device, holder: Holder | None) -> list[str]:
    states = [holder and f"held by {holder}", device.blocked and f"blocked: {device.blocked}"]
    status = "; ".join(state for state in states if state) or "free"
    kind = "phone" if device.kind == "device" else device.kind
    cells = (device.name, device.id, f"{device.platform} {device.os_version}", kind, status)
    return [one_line(cell) for cell in cells]


def _table(found: list[tuple[Device, Holder | None]]) -> str:
    rows = [["name", "id", "platform", "kind", "status"], *(_as_row(*each) for each in found)]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(pad, row, widths)).rstrip() for row in rows)
