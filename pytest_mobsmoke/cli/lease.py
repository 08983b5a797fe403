"""`mobsmoke lease`: keep a device for a tenant across commands and pytest runs."""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import Any

from pytest_mobsmoke.cli.flags import device_parser, given_settings
from pytest_mobsmoke.cli.output import print_result, remark
from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.discovery import discover
from pytest_mobsmoke.devices.selection import select
from pytest_mobsmoke.leases import tenants
from pytest_mobsmoke.leases.reservations import DEFAULT_TTL_MS, Reservation
from pytest_mobsmoke.runner.conftests import settings_with_platforms


def main(argv: list[str]) -> int:
    """Run the command."""
    arguments = _parser().parse_args(argv)
    # With a pool of one, `auto` means any emulator or simulator. Nothing is booted here.
    given = given_settings(arguments) | {"lease_wait": arguments.wait}
    settings = replace(settings_with_platforms(given), pool=1, boot=())
    tenants.check_request(settings, arguments.ttl_ms)
    data: dict[str, Any]
    if arguments.action == "allocate":
        done = [tenants.allocate(_selected(settings), settings, arguments.ttl_ms, remark)]
        data = {"lease": _as_json(done[0])}
    else:
        only = _named_ids(settings) if arguments.devices else []
        if arguments.action == "heartbeat":
            done = tenants.heartbeat(settings, arguments.ttl_ms, only)
        else:
            done = tenants.release(settings, only)
        data = {"leases": [_as_json(each) for each in done]}
    text = "\n".join(_as_line(arguments.action, each) for each in done)
    print_result(data, text or "Nothing was reserved.", as_json=arguments.json)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = device_parser(
        "lease", "Keep a device for a tenant's run until it is released or is no longer used."
    )
    parser.add_argument("action", choices=("allocate", "heartbeat", "release"))
    parser.add_argument(
        "--ttl-ms",
        type=int,
        metavar="MS",
        help=f"How long it lasts after its last use. Default: {DEFAULT_TTL_MS}.",
    )
    parser.add_argument("--wait", metavar="SECONDS", help="How long to wait for a free device.")
    return parser


def _selected(settings: Settings) -> list[Device]:
    if devices := select(discover(settings), settings):
        return devices
    raise InvalidArgsError("the selection is `none`; name a device with --device")


def _named_ids(settings: Settings) -> list[str]:
    """An id needs no discovery, so a device that has gone can still be released."""
    if set(settings.devices) <= {each.device_id for each in tenants.reserved_by(settings)}:
        return list(settings.devices)
    return [device.id for device in _selected(settings)]


def _as_json(reservation: Reservation) -> dict[str, Any]:
    return {
        "leaseId": reservation.lease_id,
        "tenantId": reservation.tenant,
        "runId": reservation.run_id,
        "deviceId": reservation.device_id,
        "createdAt": reservation.created_ms,
        "heartbeatAt": reservation.renewed_ms,
        "expiresAt": reservation.expires_ms,
    }


def _as_line(action: str, reservation: Reservation) -> str:
    if action == "release":
        return f"Released {reservation.device_id}."
    return (
        f"{reservation.device_id} is reserved for tenant {reservation.tenant}, "
        f"run {reservation.run_id}, for {reservation.ttl_ms / 1000:g} s after its last use. "
        f"Lease id: {reservation.lease_id}"
    )
