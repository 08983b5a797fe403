"""A lab extension that gives each process of the shop app a real BEAM, as a Mob app has.

Use `extend=tests.mob.lab_beam` in the spec; `beam.version` and `beam.delay` (seconds until the
node appears) are optional.
"""

import os
import re
from contextlib import suppress

from pytest_mobsmoke.virtual.wire.link import Link, splice
from tests.mob.beam import APP, Beam, compiled_stand_in

EFFECTS = {
    "Lose store": "app:raise(lost)",
    "Pay": "app:fail()",
    "Refresh": "app:raise(undeliverable)",
}


def extend(lab):
    compiled_stand_in()
    for device in lab.devices.values():
        lab.cleanup.callback(MobApp(device, lab.spec.options).stop)


class MobApp:
    def __init__(self, device, options):
        self.device = device
        self.version = options.get("beam.version", "0.9.7")
        self.delay = float(options.get("beam.delay", 0))
        self.beam = None
        device.phone.listeners.append(self.follow)
        self.note_input, device.phone.note_input = device.phone.note_input, self.take_input

    def follow(self, event):
        if event.process.app.package != APP:
            return
        if event.kind == "started":
            self.beam = Beam(self.version)
            event.process.after(self.delay, self.listen)
        elif event.kind == "ended":
            self.stop()

    def take_input(self, kind, **details):
        self.note_input(kind, **details)
        if kind == "tap" and self.beam:
            self.beam.do(f"app:tap(), {EFFECTS.get(details['hit'], 'ok')}")

    def listen(self):
        device = self.device
        if device.platform == "ios":
            name = f"shop_ios_{device.id.replace('-', '')[:8].lower()}"
        elif f"tcp:{os.environ['ERL_EPMD_PORT']}" in device.reverses:
            name = "shop_android_" + re.sub("[^a-z0-9]+", "_", device.id.lower())
        else:
            return  # With no way to epmd, a Mob app gives up until its next launch.
        if port := self.beam.listen(name):

            async def relay(link):
                with suppress(OSError):
                    await splice(link, await Link.dial(port))

            device.ports[port] = relay

    def stop(self):
        if self.beam:
            self.device.ports.pop(self.beam.port, None)
            self.beam.close()
            self.beam = None
