import json

import pytest

from pytest_mobsmoke.cli.main import main
from tests.support.labs import lab  # noqa: F401

LAB_SPEC = "android=2,phones=1"


@pytest.fixture
def lease(lab, capsys, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.setenv("MOBSMOKE_STATE_DIR", str(tmp_path))

    def run(action, tenant, *flags):
        status = main(["lease", action, "--tenant", tenant, "--run-id", "41", "--json", *flags])
        reply = json.loads(capsys.readouterr().out)
        assert status == (0 if reply["success"] else 1)
        return reply.get("data") or reply["error"]

    return run


def test_tenants_share_out_the_emulators_and_leave_the_phone(lease):
    first, second = (lease("allocate", tenant)["lease"] for tenant in ("acme", "beta"))
    assert (first["deviceId"], second["deviceId"]) == ("virtual-android-1", "virtual-android-2")
    assert first["expiresAt"] - first["heartbeatAt"] == 60_000
    refusal = lease("allocate", "late")
    assert (refusal["code"], refusal["details"]["reason"]) == ("DEVICE_IN_USE", "DEVICE_LEASE_BUSY")
    assert "tenant acme, run 41" in refusal["message"]
    assert [each["leaseId"] for each in lease("release", "acme")["leases"]] == [first["leaseId"]]
    assert lease("allocate", "late")["lease"]["deviceId"] == "virtual-android-1"


def test_a_heartbeat_can_change_the_time_to_live_until_release(lease):
    lease_id = lease("allocate", "acme")["lease"]["leaseId"]
    [renewed] = lease("heartbeat", "acme", "--lease-id", lease_id, "--ttl-ms", "300000")["leases"]
    assert renewed["expiresAt"] - renewed["heartbeatAt"] == 300_000
    lease("release", "acme")
    assert lease("heartbeat", "acme")["code"] == "UNAUTHORIZED"
    assert lease("release", "acme") == {"leases": []}


def test_one_of_several_reservations_is_released_even_when_its_device_has_gone(lease, lab):  # noqa: F811
    for serial in ("virtual-phone-1", "virtual-android-2"):
        lease("allocate", "acme", "--serial", serial)
    lab.control("virtual-phone-1", "unplug")
    lease("release", "acme", "--serial", "virtual-phone-1")
    kept = lease("heartbeat", "acme")["leases"]
    assert [each["deviceId"] for each in kept] == ["virtual-android-2"]


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (["--ttl-ms", "0"], "INVALID_ARGS"),
        (["--ttl-ms", "600001"], "INVALID_ARGS"),
        (["--wait", "soon"], "INVALID_ARGS"),
        (["--device", "none"], "INVALID_ARGS"),
        (["--run-id", ""], "UNAUTHORIZED"),
        (["--serial", "virtual-android-1", "--android-device-allowlist", "x"], "DEVICE_NOT_FOUND"),
    ],
)
def test_a_bad_request_reserves_nothing(lease, flags, code):
    assert lease("allocate", "acme", *flags)["code"] == code
    assert lease("release", "acme") == {"leases": []}


def test_people_are_told_the_device_and_the_lease_id(lease, capsys):
    assert main(["lease", "allocate", "--tenant", "acme", "--run-id", "41"]) == 0
    said = capsys.readouterr().out
    assert said.startswith("virtual-android-1 is reserved for tenant acme, run 41, for 60 s")
    assert lease("heartbeat", "acme")["leases"][0]["leaseId"] in said
