"""Devices to lease, and other processes that hold them."""

import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path

from pytest_mobsmoke.devices.device import Device

ROOT = Path(__file__).parents[2]
PIXEL = Device("emulator-5554", "Pixel", "android", "emulator")
NEXUS = Device("emulator-5556", "Nexus", "android", "emulator")
IPHONE = Device("6C1F2A3B-0000-4000-8000-000000000001", "iPhone_16", "ios", "simulator")

_PRELUDE = """
import os, sys, time
from pathlib import Path
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.leases.lease import acquire
from pytest_mobsmoke.leases.pool import earmark
from tests.leases.holders import IPHONE, NEXUS, PIXEL
"""


def start(code, *arguments):
    source = _PRELUDE + textwrap.dedent(code)
    command = [sys.executable, "-c", source, *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True)


@contextmanager
def other_process(code):
    """A process that has run `code`, and lives until the block ends."""
    with start(textwrap.dedent(code) + "\nprint('ready', flush=True)\ninput()") as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def kill(process):
    process.kill()
    process.wait()
