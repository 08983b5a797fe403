"""agent-device's side is played with files here; `test_peer.py` has the real program."""

import hashlib
import json
import os

import pytest

from pytest_mobsmoke.core.errors import DeviceInUseError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.leases import claims, peer_guard
from pytest_mobsmoke.leases.lease import acquire
from pytest_mobsmoke.leases.pool import earmark
from pytest_mobsmoke.leases.store import Store
from tests.leases.holders import IPHONE, NEXUS, PIXEL, kill, other_process

SETTINGS = Settings()


def claim_file(key="local:android:none:emulator-5554", suffix=""):
    claims.claims_folder().mkdir(exist_ok=True)
    return claims.claims_folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.json{suffix}"


def peer_claims(pid):
    claim = {"schemaVersion": 3, "session": "login", "workspace": "/ci/peer", "ownerPid": pid}
    claim_file().write_text(json.dumps(claim))


def test_a_lease_is_published_as_a_claim_and_leaves_nothing_behind():
    with acquire(IPHONE, SETTINGS, "pytest"):
        claim = json.loads(claim_file(f"local:apple:ios:{IPHONE.id}").read_text())
    assert claim["ownerPid"] == os.getpid()
    assert (claim["device"]["family"], claim["device"]["appleOs"]) == ("apple", "ios")
    assert list(claims.claims_folder().iterdir()) == []


def test_the_peers_claim_holds_until_its_process_dies():
    with other_process("pass") as peer:
        peer_claims(peer.pid)
        named = rf'agent-device session "login" \(pid {peer.pid}\) in /ci/peer'
        with pytest.raises(DeviceInUseError, match=named):
            acquire(PIXEL, SETTINGS, "pytest")
        with earmark([PIXEL, NEXUS], Settings(pool=1), "pytest") as taken:
            assert taken.devices == [NEXUS]
        kill(peer)
    acquire(PIXEL, SETTINGS, "pytest").release()


def test_a_claim_that_cannot_be_read_is_not_taken_for_none():
    claim_file().write_text("{")
    with pytest.raises(DeviceInUseError, match="cannot be read"):
        acquire(PIXEL, SETTINGS, "pytest")


def test_our_stale_claim_is_replaced_even_if_its_pid_lives_again():
    with acquire(PIXEL, SETTINGS, "first"):
        stale = claim_file().read_text()
    claim_file().write_text(stale)
    acquire(PIXEL, SETTINGS, "second").release()


def test_the_peer_gets_the_claim_while_we_keep_the_lock():
    with acquire(PIXEL, SETTINGS, "pytest") as lease:
        with lease.handed_to_peer():
            assert not claim_file().exists()
            with pytest.raises(DeviceInUseError, match="held by pytest"):
                acquire(PIXEL, SETTINGS, "second")
        assert json.loads(claim_file().read_text())["session"] == "mobsmoke"


def test_a_peer_that_keeps_the_device_is_reported_and_keeps_its_claim():
    with (
        acquire(PIXEL, SETTINGS, "pytest") as lease,
        pytest.raises(DeviceInUseError, match="agent-device session"),
        lease.handed_to_peer(),
    ):
        peer_claims(os.getpid())
    assert json.loads(claim_file().read_text())["session"] == "login"


def test_an_earmark_keeps_the_peer_off_before_and_after_its_workers():
    def owner():
        return json.loads(claim_file().read_text())["mobsmoke"]

    with earmark([PIXEL], SETTINGS, "controller") as taken:
        assert owner() == "controller"
        with acquire(PIXEL, SETTINGS, "worker", earmark=taken.token):
            assert owner() == "worker"
        assert owner() == "controller"
    assert not claim_file().exists()


@pytest.mark.parametrize("lock", [".reclaim.lock", ".lock/owner.json"])
def test_we_do_not_claim_while_the_peer_is_changing_the_claim(lock, monkeypatch):
    monkeypatch.setattr(peer_guard, "_WAIT_SECONDS", 0.05)
    path = claim_file(suffix=lock)
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"pid": os.getpid()}))
    with pytest.raises(DeviceInUseError, match="claiming or releasing"):
        acquire(PIXEL, SETTINGS, "pytest")
    path.unlink()
    acquire(PIXEL, SETTINGS, "pytest").release()


def test_a_guard_file_that_a_killed_run_left_is_cleared():
    claim_file(suffix=".reclaim.lock").write_text(json.dumps({"store": str(Store().folder)}))
    acquire(PIXEL, SETTINGS, "pytest").release()
    assert list(claims.claims_folder().iterdir()) == []


def test_the_claim_of_a_run_with_another_lease_folder_holds_and_says_how_to_end_it(
    monkeypatch, tmp_path
):
    with acquire(PIXEL, SETTINGS, "first"):
        monkeypatch.setenv("MOBSMOKE_STATE_DIR", str(tmp_path / "elsewhere"))
        with pytest.raises(DeviceInUseError, match="held by first") as error:
            acquire(PIXEL, SETTINGS, "second")
    assert f"delete {claim_file()}" in error.value.hint
