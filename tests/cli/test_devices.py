import json
import os

from pytest_mobsmoke.cli.main import main
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.discovery import discover
from pytest_mobsmoke.leases.lease import acquire
from tests.support.labs import lab  # noqa: F401

LAB_SPEC = "android=2,phones=1"


def test_devices_are_listed_as_held_blocked_or_free(lab, capsys):  # noqa: F811
    lab.control("virtual-phone-1", "state", state="unauthorized")
    with acquire(discover(Settings())[0], Settings(), "a \x1b[2Jrun"):
        assert main(["devices"]) == 0
        _, held, free, blocked = capsys.readouterr().out.splitlines()
        assert main(["devices", "--json"]) == 0
        listed = json.loads(capsys.readouterr().out)["data"]["devices"]
    assert f"held by a \\x1b[2Jrun (pid {os.getpid()})" in held
    assert free.split()[1:] == ["virtual-android-2", "android", "15", "emulator", "free"]
    assert "blocked: it is unauthorized" in blocked
    assert [each["status"] for each in listed] == ["held", "free", "blocked"]
    assert listed[0]["holder"]["pid"] == os.getpid()


def test_scope_narrows_the_list(lab, capsys):  # noqa: F811
    main(["devices", "--json", "--android-device-allowlist", "virtual-phone-1,other"])
    listed = json.loads(capsys.readouterr().out)["data"]["devices"]
    assert [each["id"] for each in listed] == ["virtual-phone-1"]
    assert main(["devices", "--platform", "android", "--android-device-allowlist", "x"]) == 0
    assert "mobsmoke doctor" in capsys.readouterr().out
