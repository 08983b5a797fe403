"""A device's end of adb's transport, for a real adb server to attach, and an emulator's console."""

import asyncio
import itertools
import re
import struct
from collections import deque
from functools import partial

from pytest_mobsmoke.virtual.android.device import FEATURES, AndroidDevice
from pytest_mobsmoke.virtual.android.services import open_service
from pytest_mobsmoke.virtual.android.shell.call import to_text
from pytest_mobsmoke.virtual.errors import LabError
from pytest_mobsmoke.virtual.wire.link import Link
from pytest_mobsmoke.virtual.wire.listener import Listener

_CONSOLE_COMMAND = re.compile(
    r"auth .*|geo fix( -?[\d.]+){2}|finger touch \d+"
    r"|gsm (call|accept|cancel) [\d#+]+|sms send [\d+]+ .+"
)
_HEADER = struct.Struct("<4sIIIII")
_VERSION = 0x01000001
_MAX_PAYLOAD = 1024 * 1024
_PORT_TRIES = 50


class _Stream:
    """Each WRTE waits for the OKAY of the one before."""

    def __init__(self, transport: "_Transport", remote: int) -> None:
        self.local, self.remote = next(transport.numbers), remote
        self.link = Link(asyncio.StreamReader(), self._write, self._pump)
        self.acknowledged = asyncio.Event()
        self._transport = transport
        self._queue: deque[bytes] = deque()
        transport.streams[self.local] = self

    def acknowledge(self, remote: int) -> None:
        self.remote = remote
        self.acknowledged.set()
        self._pump()

    def end(self) -> None:
        self._transport.streams.pop(self.local, None)
        self.link.closed = True
        self.link.reader.feed_eof()
        self.acknowledged.set()

    def _write(self, data: bytes) -> None:
        size = self._transport.max_payload
        self._queue.extend(data[at : at + size] for at in range(0, len(data), size))
        self._pump()

    def _pump(self) -> None:
        if self._queue and self.acknowledged.is_set():
            self.acknowledged.clear()
            self._transport.send(b"WRTE", self.local, self.remote, self._queue.popleft())
        if self.link.closed and not self._queue:
            self._transport.send(b"CLSE", self.local, self.remote)
            self.end()


class _Transport:
    def __init__(self, device: AndroidDevice, link: Link) -> None:
        self.numbers = itertools.count(1)
        self.streams: dict[int, _Stream] = {}
        self.max_payload = _MAX_PAYLOAD
        self._device = device
        self._link = link

    def send(self, command: bytes, first: int, second: int, data: bytes = b"") -> None:
        magic = int.from_bytes(command, "little") ^ 0xFFFFFFFF
        self._link.write(_HEADER.pack(command, first, second, len(data), 0, magic) + data)

    async def serve(self) -> None:
        reader = self._link.reader
        try:
            while True:
                command, first, second, length, _, _ = _HEADER.unpack(
                    await reader.readexactly(_HEADER.size)
                )
                if length > _MAX_PAYLOAD:
                    return
                self._receive(command, first, second, await reader.readexactly(length))
        finally:
            for stream in list(self.streams.values()):
                stream.end()

    def _receive(self, command: bytes, first: int, second: int, data: bytes) -> None:
        device = self._device
        if command == b"CNXN" and device.state == "unauthorized":
            self.send(b"AUTH", 1, 0, bytes(20))
        elif command == b"AUTH" and first == 2:
            self.send(b"AUTH", 1, 0, bytes(20))  # no key is known, so the server offers its own
        elif command == b"CNXN":
            self.max_payload = min(second, _MAX_PAYLOAD)
            names = ("ro.product.name", "ro.product.model", "ro.product.device")
            facts = "".join(f"{name}={device.properties[name]};" for name in names)
            self.send(
                b"CNXN", _VERSION, _MAX_PAYLOAD, f"device::{facts}features={FEATURES}".encode()
            )
        elif command == b"OPEN":
            self._open(first, to_text(data).rstrip("\0"))
        elif stream := self.streams.get(second):
            if command == b"OKAY":
                stream.acknowledge(first)
            elif command == b"WRTE":
                stream.link.reader.feed_data(data)
                self.send(b"OKAY", second, first)
            elif command == b"CLSE":
                stream.end()

    def _open(self, remote: int, service: str) -> None:
        handler = open_service(self._device, service, self._dial_host)
        if handler is None:
            self.send(b"CLSE", 0, remote)
            return
        stream = _Stream(self, remote)
        self.send(b"OKAY", stream.local, remote)
        stream.acknowledged.set()
        self._device.streams.start(handler, stream.link)

    async def _dial_host(self, local: str) -> Link:
        stream = _Stream(self, 0)
        self.send(b"OPEN", stream.local, 0, local.encode() + b"\0")
        await stream.acknowledged.wait()
        if not stream.remote:
            raise ConnectionRefusedError(local)
        return stream.link


async def open_adbd(device: AndroidDevice, console_port: int = 0) -> tuple[Listener, Listener]:
    """Listen as an emulator does: the console on an even port, and adbd on the next."""

    async def serve(link: Link) -> None:
        if device.state in ("device", "unauthorized"):
            await _Transport(device, link).serve()

    for _ in range(_PORT_TRIES):
        listeners = []
        try:
            listeners.append(Listener(partial(_console, device), console_port))
            port = listeners[0].port
            if port % 2:
                listeners.pop().close()
                listeners.append(Listener(partial(_console, device), port := port - 1))
            adbd = Listener(serve, port + 1)
        except OSError:
            for listener in listeners:
                listener.close()
        else:
            device.watchers.append(adbd.drop_clients)
            return listeners[0], adbd
    raise LabError(f"found no free pair of ports for the console and adbd of {device.id}")


async def _console(device: AndroidDevice, link: Link) -> None:
    link.write(b"Android Console: type 'help' for a list of commands\r\nOK\r\n")
    while (line := to_text(await link.reader.readline()).strip()) not in ("", "quit", "exit"):
        await device.traffic.receive(link, "console", "auth" if line.startswith("auth") else line)
        if line == "kill":
            link.write(b"OK: killing emulator, bye bye\r\nOK\r\n")
            device.power_off()
            return
        if line == "avd name":
            name = device.properties.get("ro.boot.qemu.avd_name", device.id)
            await link.reply(f"{name}\r\nOK\r\n".encode())
        elif _CONSOLE_COMMAND.fullmatch(line):
            await link.reply(b"OK\r\n")
        else:
            await link.reply(b"KO: unknown command, try 'help'\r\n")
