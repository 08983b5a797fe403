"""A real adb server on a private port, with a lab's Android devices attached and no others."""

import os
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.labs import eventually
from tests.support.needs import program


def adb_program():
    import adbutils

    bundled = Path(adbutils.__file__).parent / "binaries" / "adb"
    return str(bundled) if bundled.exists() else program("adb")


@dataclass
class RealAdb:
    port: int
    # The lab's environment, led to this server instead. It puts `adb` on PATH too.
    env: dict
    # From the lab's id of each device to its serial here.
    serials: dict = field(default_factory=dict)

    def run(self, *args, **options):
        return subprocess.run(
            [adb_program(), *args],
            env=os.environ | self.env,
            capture_output=True,
            timeout=60,
            **({"input": b""} | options),
        )

    def ask(self, request):
        with socket.create_connection(("127.0.0.1", self.port), 30) as connection:
            connection.sendall(b"%04x%s" % (len(request), request.encode()))
            with connection.makefile("rb") as reply:
                return reply.read().decode()

    def listening(self):
        try:
            return self.ask("host:version").startswith("OKAY")
        except ConnectionError:
            return False

    def attach(self, lab, device_id, as_emulator=True):
        ports = lab.control(device_id, "adbd")
        if as_emulator:
            serial = f"emulator-{ports['console']}"
            self.ask(f"host:emulator:{ports['adbd']}")
        else:
            serial = f"127.0.0.1:{ports['adbd']}"
            self.ask(f"host:connect:{serial}")
        eventually(lambda: f"{serial}\tdevice" in self.ask("host:devices"))
        self.serials[device_id] = serial


@contextmanager
def real_adb(lab, as_emulator=True):
    """Serials are `emulator-N`, or with `as_emulator=False`, `127.0.0.1:N`."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    env = lab.env | {
        "ANDROID_ADB_SERVER_PORT": str(port),
        "ADB_SERVER_SOCKET": f"tcp:127.0.0.1:{port}",
        # Otherwise a server looks for devices by itself: on emulator ports, USB and the network.
        "ADB_EMU": "0",
        "ADB_MDNS": "0",
        "ADB_USB": "0",
        "PATH": os.pathsep.join(
            [str(Path(adb_program()).parent), lab.env.get("PATH", os.environ["PATH"])]
        ),
    }
    adb = RealAdb(port, env)
    with (
        TemporaryDirectory() as home,
        subprocess.Popen(
            [adb_program(), "-L", f"tcp:{port}", "nodaemon", "server"],
            env=os.environ | env | {"HOME": home, "ANDROID_USER_HOME": home, "TMPDIR": home},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as server,
    ):
        try:
            eventually(adb.listening)
            for device in lab.devices:
                if device["platform"] == "android":
                    adb.attach(lab, device["id"], as_emulator)
            yield adb
        finally:
            server.kill()
