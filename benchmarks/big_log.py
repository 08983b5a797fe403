"""A lab extension whose devices keep every line of their main log."""

from collections import deque


def extend(lab):
    for device in lab.devices.values():
        device.log.buffers["main"] = deque(device.log.buffers["main"])
