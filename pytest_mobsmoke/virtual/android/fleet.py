"""Brings up a lab's Android devices behind its own adb server."""

from __future__ import annotations

import importlib
import pkgutil
from typing import TYPE_CHECKING

from pytest_mobsmoke.virtual.android import actions, commands  # noqa: F401 (importing registers them)
from pytest_mobsmoke.virtual.android.adb_server import AdbServer
from pytest_mobsmoke.virtual.android.device import AndroidDevice
from pytest_mobsmoke.virtual.wire.link import LOOPBACK

if TYPE_CHECKING:
    from pytest_mobsmoke.virtual.host import LabHost


async def start_android(lab: LabHost) -> AdbServer:
    """The server runs even with no Android device, so that the machine's own stay out of sight."""
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name)
    server = AdbServer()
    for stem, count in (("android", lab.spec.android), ("phone", lab.spec.phones)):
        for number in range(1, count + 1):
            device = AndroidDevice(f"virtual-{stem}-{number}", lab.spec, emulator=stem == "android")
            lab.devices[device.id] = device
            server.attach(device)
    port = await server.start()
    lab.cleanup.callback(server.close)
    lab.env |= {
        "ANDROID_ADB_SERVER_HOST": LOOPBACK,
        "ANDROID_ADB_SERVER_PORT": str(port),
        # The adb program prefers this one. Naming a host also keeps it from starting a server.
        "ADB_SERVER_SOCKET": f"tcp:{LOOPBACK}:{port}",
    }
    return server
