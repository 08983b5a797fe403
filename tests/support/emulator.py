"""A stand-in for the SDK's `emulator`. Each AVD is a lab device, unplugged until it is booted."""

import json
import os
import shlex
import signal
import sys
import time
from pathlib import Path

from pytest_mobsmoke.virtual.lab import Lab


class Sdk:
    """An SDK folder for ANDROID_HOME, with `emulator` in it."""

    def __init__(self, folder, lab):
        self.folder, self._lab = folder, lab
        program = folder / "emulator" / "emulator"
        program.parent.mkdir(parents=True)
        command = shlex.join([sys.executable, "-P", __file__, str(folder)])
        program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        program.chmod(0o755)

    def add_avd(self, name, device, *, fault="", waits_for=""):
        """`fault` is "no_kvm" or "hang". It boots only once the AVD `waits_for` has started."""
        self._lab.control(device, "unplug")
        avd = {"device": device, "fault": fault, "waits_for": waits_for}
        (self.folder / f"{name}.avd").write_text(json.dumps(avd))

    def running(self):
        return sorted(path.stem for path in self.folder.glob("*.running"))

    def arguments(self, name):
        return json.loads((self.folder / f"{name}.started").read_text())


def main(folder, arguments):
    if arguments == ["-list-avds"]:
        print("INFO    | Storing crashdata in: /tmp/android/emu-crash.db")
        print(*sorted(path.stem for path in folder.glob("*.avd")), sep="\n")
        return
    name = arguments[arguments.index("-avd") + 1]
    avd = json.loads((folder / f"{name}.avd").read_text())
    if avd["fault"] == "no_kvm":
        sys.exit("ERROR   | x86_64 emulation currently requires hardware acceleration!")
    running = folder / f"{name}.running"
    if running.exists():
        sys.exit("FATAL   | Running multiple emulators with the same AVD is experimental.")
    lab = Lab.attach(os.environ)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        (folder / f"{name}.started").write_text(json.dumps(arguments))
        running.touch()
        while avd["waits_for"] and not (folder / f"{avd['waits_for']}.started").exists():
            time.sleep(0.02)
        if avd["fault"] != "hang":
            port = arguments[arguments.index("-port") + 1] if "-port" in arguments else ""
            serial = port and f"emulator-{port}"
            lab.control(avd["device"], "plug", serial=serial, avd=name, boot_seconds=0.6)
        # Asking the lab also ends this program when the lab has gone.
        while lab.control(None, "describe"):
            time.sleep(1)
    finally:
        running.unlink(missing_ok=True)
        lab.control(avd["device"], "unplug")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
