"""An extension that uses each seam: a command, a package, a port, a hook and an action."""

from pytest_mobsmoke.virtual.android.apk import Apk
from pytest_mobsmoke.virtual.android.shell.call import command
from pytest_mobsmoke.virtual.control import action

LIFE = []


@command("greet")
def greet(call):
    call.print(f"hello {call.arg(0)}")


@action("android")
def life(device):
    return LIFE


@action("android")
async def call_host(device, port):
    link = device.connect(port)
    return link and (await link.reader.read()).decode()


def extend(lab):
    async def answer(link):
        link.write(lab.spec.options["sample.word"].encode())

    for device in lab.devices.values():
        device.install(Apk("com.example.helper", 7))
        device.ports[7000] = answer
        device.phone.listeners.append(lambda event: LIFE.append(event.kind))
