"""A lab extension that lets a mishap strike at the nth step of a run.

A step is a request that differs from the one before it, so that polling counts once. In place of
a number, it may be named by a regular expression.
"""

import asyncio
import os
import re
import signal
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from pytest_mobsmoke.virtual import control
from pytest_mobsmoke.virtual.control import action
from pytest_mobsmoke.virtual.wire.traffic import MISHAPS
from tests.soak.disks import fill

_ambushes = {}


class Ambush:
    def __init__(self, step, mishap, details):
        self.steps_left, self.pattern = (1, step) if isinstance(step, str) else (step, "")
        self.mishap, self.details = mishap, details
        self.previous = self.struck = None
        self.pid = asyncio.get_running_loop().create_future()

    def is_due(self, request):
        if re.search(self.pattern, request):
            self.steps_left -= request != self.previous
        self.previous = request
        return self.struck is None and self.steps_left <= 0


def extend(lab):
    for device in lab.devices.values():
        device.traffic.receive = partial(_receive, lab, device, device.traffic.receive)
        device.on_reset.append(partial(_ambushes.pop, device.id, None))


@action()
def ambush(device, step, mishap, details):
    _ambushes[device.id] = Ambush(step, mishap, details)


@action()
def name_run(device, pid):
    """The process that signals and limits are meant for. It leads its own group."""
    _ambushes[device.id].pid.set_result(pid)


@action()
def call_off(device):
    """The request at which the mishap struck, or None if the run had fewer steps."""
    return _ambushes.pop(device.id).struck


@action("android")
def api_level(device, api):
    device.api = api


async def _receive(lab, device, receive, link, kind, text):
    planned = _ambushes.get(device.id)
    if planned and planned.is_due(f"{kind} {text}"):
        planned.struck = f"{kind} {text}"
        await _strike(lab, device, planned)
        if link.closed:
            raise ConnectionAbortedError
    await receive(link, kind, text)


async def _strike(lab, device, planned):
    mishap, details = planned.mishap, planned.details
    if mishap in MISHAPS:
        await control.run_action(lab, device.id, "fault", {"how": mishap, **details})
    elif mishap == "signal":
        (os.killpg if details["group"] else os.kill)(await planned.pid, details["number"])
        # The request is held up behind the run's tidying, but not until the next run is under way.
        await asyncio.sleep(0 if details["number"] == signal.SIGKILL else details["hold"])
    elif mishap == "full_disk" and details.get("mount"):
        fill(Path(details["mount"]), inodes=details["inodes"])
    elif mishap == "full_disk":
        run = psutil.Process(await planned.pid)
        for process in (run, *run.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.rlimit(psutil.RLIMIT_FSIZE, (details["bytes"],) * 2)
    else:
        await control.run_action(lab, device.id, mishap, details)
