"""A bare client of the lab's Android device, sharing no code with the driver."""

import http.client
import json
import re
import socket
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.labs import ANDROID, eventually

ASSETS = Path(find_spec("uiautomator2").origin).parent / "assets"
START_SERVER = "CLASSPATH=/data/local/tmp/u2.jar app_process / com.wetest.uia2.Main -p 9008"


class RefusedError(Exception):
    pass


class User(ExitStack):
    def __init__(self, lab, serial=ANDROID):
        super().__init__()
        self.lab, self.serial = lab, serial

    def control(self, action, **args):
        return self.lab.control(self.serial, action, **args)

    def dial(self, *requests):
        port = int(self.lab.env["ANDROID_ADB_SERVER_PORT"])
        connection = self.enter_context(socket.create_connection(("127.0.0.1", port), 60))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for request in map(str.encode, requests):
            connection.sendall(b"%04x%s" % (len(request), request))
            if connection.recv(4, socket.MSG_WAITALL) != b"OKAY":
                raise RefusedError(read_all(connection)[4:])
        return connection

    def open(self, service):
        return self.dial(f"host:transport:{self.serial}", service)

    def shell(self, line):
        return read_all(self.open(f"shell:{line}"))

    def push(self, path, data):
        connection, target = self.open("sync:"), f"{path},420".encode()
        chunks = [data[at : at + 65536] for at in range(0, len(data), 65536)]
        for kind, body in [(b"SEND", target), *((b"DATA", c) for c in chunks), (b"DONE", b"")]:
            connection.sendall(kind + len(body).to_bytes(4, "little") + body)
        return connection.recv(1024)

    def start_server(self):
        self.push("/data/local/tmp/u2.jar", (ASSETS / "u2.jar").read_bytes())
        self.server = self.open(f"shell:{START_SERVER}")
        eventually(lambda: self.control("system")["automation"])
        return self

    def http(self, method, path, body=None, port=9008):
        client = http.client.HTTPConnection("device")
        with self.open(f"tcp:{port}") as client.sock:
            client.request(method, path, body)
            with client.getresponse() as response:
                return response.read()

    def rpc(self, method, *params):
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        reply = json.loads(self.http("POST", "/jsonrpc/0", request))
        return reply.get("error") or reply["result"]

    def nodes(self, depth=100):
        root = ElementTree.fromstring(self.rpc("dumpWindowHierarchy", False, depth))
        return [node.attrib for node in root.iter("node")]

    def texts(self):
        return [node["text"] for node in self.nodes() if node["text"]]

    def find(self, label):
        keys = ("text", "resource-id", "content-desc")
        return next(node for node in self.nodes() if label in map(node.get, keys))

    def centre(self, label):
        left, top, right, bottom = map(int, re.findall(r"\d+", self.find(label)["bounds"]))
        return (left + right) // 2, (top + bottom) // 2

    def tap(self, label, *hold):
        self.rpc("click", *self.centre(label), *hold)

    def type(self, label, text):
        self.tap(label)
        self.rpc("setText", {"focused": True, "instance": 0}, text)

    def visit(self, page):
        return self.shell(f"am start -W -a android.intent.action.VIEW -d 'shop://{page}'")

    def app(self, key):
        return self.control("app")[key]

    def events(self):
        return self.shell("logcat -b events -d")


def read_all(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read().decode(errors="replace")


@pytest.fixture
def adb(lab):
    with User(lab) as user:
        yield user


@pytest.fixture
def user(adb):
    return adb.start_server()
