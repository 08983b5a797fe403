"""`screencap` and `screenrecord`."""

import asyncio
import struct
from contextlib import suppress

from pytest_mobsmoke.virtual.android.commands.text import touching
from pytest_mobsmoke.virtual.android.programs import SIGKILL
from pytest_mobsmoke.virtual.android.shell.call import Call, CommandError, command
from pytest_mobsmoke.virtual.model.picture import screenshot

_RECORDING_LIMIT_SECONDS = 180


@command("screencap")
async def screencap(call: Call) -> None:
    device = call.device
    options, paths = call.options("pd:")
    if "-p" not in options and not "".join(paths).endswith(".png"):
        raise CommandError("screencap: a virtual device gives PNG only; pass -p")
    device.traffic.counts["screenshots"] += 1
    image = screenshot(device.phone, device.phone.scale)
    await device.phone.delays.spend("screenshot")
    if paths:
        with touching(call, paths[0]):
            device.files.write(paths[0], image)
    else:
        call.streams.out(image)


def _box(kind: bytes, content: bytes = b"") -> bytes:
    return struct.pack(">I4s", 8 + len(content), kind) + content


@command("screenrecord")
async def screenrecord(call: Call) -> int:
    """Writes an MP4 with no frames. As with a real one, SIGKILL leaves it without its index."""
    options, paths = call.options("", "time-limit=", "bit-rate=", "size=", "verbose", "bugreport")
    if len(paths) != 1:
        raise CommandError("Must specify output file (see --help).", 2)
    files, limit = call.device.files, float(options.get("--time-limit", _RECORDING_LIMIT_SECONDS))
    with touching(call, paths[0]):
        files.write(paths[0], _box(b"ftyp", b"mp42\0\0\0\0isommp42") + _box(b"mdat"))
    arguments = " ".join([call.name, *call.args])
    with (
        call.device.programs.running(call.name, arguments, call.pid) as program,
        suppress(TimeoutError),
    ):
        status = await asyncio.wait_for(program.killed(), limit or None)
        if program.signal == SIGKILL:
            return status
    files.write(paths[0], _box(b"moov"), append=True)
    return 0
