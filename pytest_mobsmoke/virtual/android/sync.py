"""adb's file transfer, version 1."""

import stat
import struct

from pytest_mobsmoke.virtual.android.device import AndroidDevice
from pytest_mobsmoke.virtual.android.shell.call import to_text
from pytest_mobsmoke.virtual.wire.link import Link

_HEADER = struct.Struct("<4sI")
_CHUNK = 64 * 1024
_MAX_PATH = 1024


def _packet(kind: bytes, data: bytes = b"") -> bytes:
    return _HEADER.pack(kind, len(data)) + data


async def serve_sync(device: AndroidDevice, link: Link) -> None:
    while True:
        verb, length = _HEADER.unpack(await link.reader.readexactly(_HEADER.size))
        if verb == b"QUIT":
            return
        if verb not in (b"STAT", b"LIST", b"RECV", b"SEND") or length > _MAX_PATH:
            link.write(_packet(b"FAIL", b"unknown command"))
            return
        path = to_text(await link.reader.readexactly(length))
        await device.traffic.receive(link, "sync", f"{verb.decode()} {path}")
        try:
            await link.reply(await _answer(device, link, verb, path))
        except ConnectionError:
            raise
        except OSError as error:
            doing = "couldn't create file" if verb == b"SEND" else "open failed"
            await link.reply(_packet(b"FAIL", f"{doing}: {error.strerror}".encode()))
            return


async def _answer(device: AndroidDevice, link: Link, verb: bytes, path: str) -> bytes:
    files = device.files
    if verb == b"STAT":
        return b"STAT" + _status(device, path)
    if verb == b"LIST":
        entries = (
            b"DENT" + _status(device, f"{path}/{name}") + _packet(b"", name.encode())[4:]
            for name in files.children(path)
        )
        return b"".join(entries) + b"DONE" + bytes(16)
    if verb == b"RECV":
        data = files.read(path)
        chunks = (_packet(b"DATA", data[at : at + _CHUNK]) for at in range(0, len(data), _CHUNK))
        return b"".join(chunks) + _packet(b"DONE")
    received: list[bytes] = []
    while True:
        kind, length = _HEADER.unpack(await link.reader.readexactly(_HEADER.size))
        if kind == b"DONE":
            files.write(path.rpartition(",")[0], b"".join(received))
            return _packet(b"OKAY")
        if kind != b"DATA" or length > _CHUNK:
            link.write(_packet(b"FAIL", b"invalid data message"))
            raise ConnectionAbortedError
        received.append(await link.reader.readexactly(length))


def _status(device: AndroidDevice, path: str) -> bytes:
    """Mode, size and time of change; all zero for a path that does not exist."""
    files, now = device.files, int(device.phone.now())
    if files.is_folder(path):
        return struct.pack("<III", stat.S_IFDIR | 0o771, 4096, now)
    if files.exists(path):
        return struct.pack("<III", stat.S_IFREG | 0o644, len(files.read(path)), now)
    return bytes(12)
