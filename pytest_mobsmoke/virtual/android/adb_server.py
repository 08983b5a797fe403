"""The lab's own adb server, so that a client needs no adb program."""

import asyncio
import re
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pytest_mobsmoke.virtual.android.device import FEATURES, AndroidDevice
from pytest_mobsmoke.virtual.android.services import block, open_service
from pytest_mobsmoke.virtual.android.shell.call import to_text
from pytest_mobsmoke.virtual.wire.link import Link
from pytest_mobsmoke.virtual.wire.listener import Listener
from pytest_mobsmoke.virtual.wire.traffic import Traffic

VERSION = 41
_FOR_DEVICE = re.compile(r"host-(serial|transport-id):(.+?(?::\d+)?):(.*)", re.DOTALL)
_TRANSPORT = re.compile(r"(tport:|transport)(?::?(?:serial:)?|-)(?:(id):)?(.*)", re.DOTALL)
_REFUSALS = {
    "offline": "device offline",
    "unauthorized": (
        "device unauthorized.\nThis adb server's $ADB_VENDOR_KEYS is not set\n"
        "Try 'adb kill-server' if that seems wrong.\n"
        "Otherwise check for a confirmation dialog on your device."
    ),
}


class _RefusedError(Exception):
    """Sent to the client as FAIL."""


@dataclass
class _Forward:
    device: AndroidDevice
    remote: str
    listener: Listener


async def _dial_host(local: str) -> Link:
    return await Link.dial(int(local.removeprefix("tcp:")))


class AdbServer:
    def __init__(self) -> None:
        self.devices: list[AndroidDevice] = []
        self.forwards: dict[str, _Forward] = {}
        self.silent = False
        self.traffic = Traffic()  # The requests that reach no device.
        self._scanned_at = 0.0
        self._changed = asyncio.Event()

    def attach(self, device: AndroidDevice) -> None:
        self.devices.append(device)
        device.watchers.append(partial(self._notice, device))

    async def start(self) -> int:
        self._listener = Listener(self._serve)
        return self._listener.port

    def restart(self, scan_seconds: float = 0) -> None:
        """Lose every connection and tunnel. The port stays open, so nobody else can take it."""
        self._scanned_at = time.monotonic() + scan_seconds
        self._listener.drop_clients()
        self._remove_forwards(lambda _: True)
        for device in self.devices:
            device.disconnect()

    def close(self) -> None:
        self.restart()
        self._listener.close()

    def _notice(self, device: AndroidDevice) -> None:
        if device.state != "device":
            self._remove_forwards(lambda forward: forward.device is device)
        self._changed.set()
        self._changed = asyncio.Event()

    def _remove_forwards(self, unwanted: Callable[[_Forward], bool]) -> None:
        for local in [local for local, forward in self.forwards.items() if unwanted(forward)]:
            self.forwards.pop(local).listener.stop_accepting()

    async def _serve(self, link: Link) -> None:
        if self.silent:
            await link.reader.read()
            return
        try:
            device = None
            while (request := await _read_request(link)).startswith("host"):
                device = await self._host_request(link, request, device)
                if device is None:
                    return
            if device is None:
                raise _RefusedError("device offline (no transport)")
            handler = open_service(_online(device), request, _dial_host)
            if handler is None:
                raise _RefusedError("closed")
        except _RefusedError as refusal:
            link.write(b"FAIL" + block(str(refusal)))
            return
        link.write(b"OKAY")
        await device.streams.serve(handler, link)

    async def _host_request(
        self, link: Link, request: str, chosen: AndroidDevice | None
    ) -> AndroidDevice | None:
        """Answer the request. Returns a device when the connection now belongs to that device."""
        if addressed := _FOR_DEVICE.fullmatch(request):
            by, name, verb = addressed.groups()
        else:
            by, name, verb = "serial", chosen.serial if chosen else "", request.partition(":")[2]
        if switch := _TRANSPORT.fullmatch(verb):
            name = "" if switch[3] in ("any", "usb", "local") else switch[3]
            device = _online(self._find("transport-id" if switch[2] else "serial", name))
            number = struct.pack("<Q", self.devices.index(device) + 1)
            await self.traffic.receive(link, "host", verb)
            await link.reply(b"OKAY" + (number if switch[1] == "tport:" else b""))
            return device
        if verb.startswith("track-devices"):
            await self._track(link, long=verb.endswith("-l"))
        elif verb.startswith("wait-for-"):
            await self._wait(link, by, name, verb.rpartition("-")[2])
        elif (answer := self._about_server(verb)) is not None:
            await self.traffic.receive(link, "host", verb)
            await link.reply(b"OKAY" + answer)
        else:
            device = self._find(by, name)
            await device.traffic.receive(link, "host", verb)
            await link.reply(b"OKAY" + await self._about_device(device, verb))
        return None

    def _about_server(self, verb: str) -> bytes | None:
        if verb == "kill":
            asyncio.get_running_loop().call_soon(self.restart)
            return b""
        if verb == "killforward-all":
            self._remove_forwards(lambda _: True)
            return b"OKAY"
        if verb == "list-forward":
            forwards = self.forwards.items()
            return block(
                "".join(f"{f.device.serial} {local} {f.remote}\n" for local, f in forwards)
            )
        if verb in ("devices", "devices-l"):
            return self._listing(long=verb == "devices-l")
        fixed = {"version": f"{VERSION:04x}", "host-features": FEATURES}
        return block(fixed[verb]) if verb in fixed else None

    async def _about_device(self, device: AndroidDevice, verb: str) -> bytes:
        _online(device)
        name, _, rest = verb.partition(":")
        if name == "forward":
            return b"OKAY" + await self._forward(device, rest)
        if name == "killforward":
            if rest not in self.forwards:
                raise _RefusedError(f"listener '{rest}' not found")
            self.forwards.pop(rest).listener.stop_accepting()
            return b"OKAY"
        facts = {
            "features": FEATURES,
            "get-state": device.state,
            "get-serialno": device.serial,
            "get-devpath": "unknown",
        }
        if verb not in facts:
            raise _RefusedError(f"unknown host service '{verb}'")
        return block(facts[verb])

    async def _forward(self, device: AndroidDevice, request: str) -> bytes:
        local, _, remote = request.removeprefix("norebind:").partition(";")
        if not (re.fullmatch(r"tcp:\d{1,5}", local) and remote):
            raise _RefusedError(f"bad forward: {request}")
        if existing := self.forwards.get(local):
            if request.startswith("norebind:"):
                raise _RefusedError("cannot rebind existing socket")
            existing.device, existing.remote = device, remote
            return b""

        async def carry(link: Link) -> None:
            if handler := open_service(forward.device, forward.remote, _dial_host):
                await forward.device.streams.serve(handler, link)

        try:
            forward = _Forward(device, remote, Listener(carry, int(local[4:])))
        except (OSError, OverflowError):
            raise _RefusedError("cannot bind listener: Address already in use") from None
        self.forwards[f"tcp:{forward.listener.port}"] = forward
        return block(str(forward.listener.port))

    def _plugged(self) -> list[AndroidDevice]:
        if time.monotonic() < self._scanned_at:
            return []
        return [device for device in self.devices if device.state != "unplugged"]

    def _find(self, by: str, name: str) -> AndroidDevice:
        def key(device: AndroidDevice) -> str:
            return device.serial if by == "serial" else str(self.devices.index(device) + 1)

        found = [device for device in self._plugged() if name in ("", key(device))]
        if len(found) > 1:
            raise _RefusedError("more than one device/emulator")
        if not found:
            raise _RefusedError(
                f"device '{name}' not found" if name else "no devices/emulators found"
            )
        return found[0]

    def _listing(self, *, long: bool) -> bytes:
        lines = []
        for device in self._plugged():
            if not long:
                lines.append(f"{device.serial}\t{device.state}\n")
                continue
            words = [device.state] if device.emulator else [device.state, "usb:1-1"]
            if device.state == "device":
                for label, key in (("product", "name"), ("model", "model"), ("device", "device")):
                    words.append(
                        f"{label}:{device.properties[f'ro.product.{key}'].replace(' ', '_')}"
                    )
            words.append(f"transport_id:{self.devices.index(device) + 1}")
            lines.append(f"{device.serial:22} {' '.join(words)}\n")
        return block("".join(lines))

    async def _track(self, link: Link, *, long: bool) -> None:
        link.write(b"OKAY")
        while not link.reader.at_eof():
            link.write(self._listing(long=long))
            await self._changed.wait()

    async def _wait(self, link: Link, by: str, name: str, wanted: str) -> None:
        link.write(b"OKAY")
        while True:
            try:
                state = self._find(by, name).state
            except _RefusedError:
                state = "disconnect"
            if state == wanted:
                link.write(b"OKAY")
                return
            await self._changed.wait()


def _online(device: AndroidDevice) -> AndroidDevice:
    if device.state != "device":
        raise _RefusedError(_REFUSALS.get(device.state, f"device '{device.serial}' not found"))
    return device


async def _read_request(link: Link) -> str:
    length = await link.reader.readexactly(4)
    if not re.fullmatch(rb"[0-9a-fA-F]{4}", length):
        raise ConnectionAbortedError
    return to_text(await link.reader.readexactly(int(length, 16)))
