"""Runs over two hosts, each a real sshd on loopback with a checkout and a lab of its own."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.labs import eventually
from tests.support.needs import program
from tests.support.runs import WELCOME, tapping


@pytest.fixture
def ssh_config(tmp_path):
    """An ssh configuration in which `left` and `right` are two servers."""
    for key in ("host", "user"):
        command = [program("ssh-keygen"), "-q", "-ted25519", "-N", "", "-f", tmp_path / key]
        subprocess.run(command, check=True)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # Its privilege separation needs this folder.
    servers, config = [], ""
    for name in ("left", "right"):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        options = {
            "ListenAddress": f"127.0.0.1:{port}",
            "HostKey": tmp_path / "host",
            "AuthorizedKeysFile": tmp_path / "user.pub",
            "PasswordAuthentication": "no",
            "PidFile": "none",
            "StrictModes": "no",
            "UsePAM": "yes",
        }
        flags = [f"-o{key}={value}" for key, value in options.items()]
        servers.append(subprocess.Popen([program("sshd"), "-Dq", "-f", os.devnull, *flags]))
        eventually(lambda port=port: is_listening(port))
        config += f"Host {name}\n  HostName 127.0.0.1\n  Port {port}\n"
    (tmp_path / "known").write_text("lab " + (tmp_path / "host.pub").read_text())
    (tmp_path / "config").write_text(
        f"{config}Host *\n  User {getpass.getuser()}\n  IdentityFile {tmp_path}/user\n"
        f"  HostKeyAlias lab\n  UserKnownHostsFile {tmp_path}/known\n  BatchMode yes\n"
    )
    yield tmp_path / "config"
    for server in servers:
        server.terminate()
        server.wait()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def host(project, ssh_config, name):
    checkout = shutil.copytree(project.path, project.path.parent / name)
    return (
        f"--tx=ssh={name}//ssh_config={ssh_config}//python={sys.executable}//chdir={checkout}"
        "//env:PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
    )


def test_two_hosts_give_one_report_and_equal_serials_stay_distinct(project, ssh_config):
    project.ini(mob_virtual="android=1")
    project.flows(good=WELCOME, crash=tapping("Crash"))
    project.write("test_plain.py", "def test_plain(): ...")
    hosts = [host(project, ssh_config, name) for name in ("left", "right")]
    outcome = project.run("--mob-devices=all", *hosts, "smoke", "test_plain.py")

    assert "2 failed, 3 passed" in outcome.output
    devices = ["virtual-android-1@left", "virtual-android-1@right"]
    assert outcome.devices == dict.fromkeys(devices, "failed")
    assert {f"crash[{device}]" for device in devices} < set(outcome.results)
    screenshots = list(project.path.glob("mobsmoke-results/*/smoke-crash/*/screenshot.png"))
    assert [path.read_bytes()[:4] for path in screenshots] == [b"\x89PNG"] * 2
    assert all(str(path.relative_to(project.path)) in outcome.output for path in screenshots)
    assert not (project.path.parent / "left" / "_pytest").exists()


def test_a_host_that_cannot_be_used_is_named(project, ssh_config):
    project.flows(good=WELCOME)
    outcome = project.run(f"--tx=ssh=left//ssh_config={ssh_config}//python=no-such-python")
    assert outcome.status == 1
    assert "cannot look for devices on left" in outcome.output
