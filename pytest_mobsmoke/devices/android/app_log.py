"""One app's lines of the device log."""

from __future__ import annotations

import re

from pytest_mobsmoke.core.errors import DriverError
from pytest_mobsmoke.devices.android.activities import parse_pids
from pytest_mobsmoke.devices.android.link import Link

MAX_LINES = 50_000


def read_app_log(link: Link, app: str, seconds: float) -> str:
    """`logcat --pid` would miss a process that has died, which is the one that matters."""
    found = link.read_many({"now": "date +%s", "pids": f"pidof {app}"})
    if not found["now"].isdecimal():
        raise DriverError(f"the clock of {link.serial} could not be read")
    since = max(1, int(int(found["now"]) - seconds))
    buffers = "-b main -b system -b crash -b events"
    log = link.read(f"logcat {buffers} -d -v threadtime -T {since}.000 | tail -n {MAX_LINES}").text
    name = rf"(?<![\w.]){re.escape(app)}(?![\w.])"
    pids = {str(pid) for pid in parse_pids(found["pids"])}
    pids.update(re.findall(rf"am_(?:proc_\w+|kill) *: \[\d+,(\d+),(?:\d+,)?{name}", log))
    mentions = re.compile(name)
    lines = [
        line
        for line in log.splitlines()
        if pids.intersection(line.split(None, 3)[2:3]) or mentions.search(line)
    ]
    return "".join(f"{line}\n" for line in lines)
