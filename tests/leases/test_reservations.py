from dataclasses import replace

import pytest

from pytest_mobsmoke.core.errors import DeviceInUseError, InvalidArgsError, UnauthorizedError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.leases import reservations, tenants
from pytest_mobsmoke.leases.lease import acquire
from pytest_mobsmoke.leases.occupancy import holder_of
from pytest_mobsmoke.leases.pool import reserved_device
from pytest_mobsmoke.leases.renewal import kept_renewed
from pytest_mobsmoke.leases.store import Store
from tests.leases.holders import NEXUS, PIXEL
from tests.support.labs import eventually

ACME = Settings(tenant="acme", run_id="41")
RIVAL = Settings(tenant="rival", run_id="41")
ANYONE = Settings()


class Clock:
    ms = 1_800_000_000_000

    def advance(self, seconds):
        self.ms += seconds * 1000


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(reservations, "_now_ms", lambda: clock.ms)
    return clock


def test_a_reservation_keeps_the_device_between_its_runs():
    tenants.allocate([PIXEL], ACME)
    acquire(PIXEL, ACME, "first run").release()
    for stranger in (ANYONE, RIVAL, replace(ACME, run_id="42")):
        with pytest.raises(DeviceInUseError, match="held by tenant acme, run 41"):
            acquire(PIXEL, stranger, "stranger")
    with acquire(PIXEL, ACME, "second run"), pytest.raises(DeviceInUseError, match="second run"):
        acquire(PIXEL, ACME, "third run")
    tenants.release(ACME)
    acquire(PIXEL, ANYONE, "stranger").release()


def test_a_reservation_expires_unless_it_is_renewed(clock):
    tenants.allocate([PIXEL], ACME)
    clock.advance(59)
    tenants.heartbeat(ACME)
    clock.advance(59)
    assert holder_of(PIXEL).kind == "reservation"
    clock.advance(1)
    assert holder_of(PIXEL) is None
    for late in (tenants.heartbeat, reserved_device, lambda run: acquire(PIXEL, run, "late")):
        with pytest.raises(UnauthorizedError, match="lease allocate") as error:
            late(ACME)
        assert error.value.reason == "LEASE_NOT_FOUND"


@pytest.mark.parametrize(
    "use",
    [lambda: acquire(PIXEL, ACME, "long run"), lambda: kept_renewed(ACME)],
    ids=["lease", "whole run"],
)
def test_a_run_keeps_its_reservation_renewed_to_its_end(clock, use):
    tenants.allocate([PIXEL], ACME)
    stored = reservations.Reservations(Store())
    with use():
        clock.advance(50)
        eventually(lambda: stored.on(PIXEL).renewed_ms == clock.ms)
        clock.advance(50)
    clock.advance(50)
    assert holder_of(PIXEL).kind == "reservation"


def test_a_run_does_not_bring_back_a_released_reservation():
    tenants.allocate([PIXEL], ACME)
    with acquire(PIXEL, ACME, "run"):
        tenants.release(ACME)
    assert holder_of(PIXEL) is None


def test_a_clock_that_was_set_back_does_not_keep_a_device_for_days(clock):
    tenants.allocate([PIXEL], ACME)
    clock.advance(-86_400)
    assert holder_of(PIXEL) is None


def test_allocating_again_renews_and_a_second_tenant_gets_another_device(clock):
    first = tenants.allocate([PIXEL, NEXUS], ACME)
    clock.advance(30)
    again = tenants.allocate([NEXUS, PIXEL], ACME)
    assert again == replace(first, renewed_ms=clock.ms)
    assert tenants.allocate([PIXEL, NEXUS], RIVAL).device_id == NEXUS.id
    assert [reserved_device(run) for run in (ACME, RIVAL, ANYONE)] == [PIXEL.id, NEXUS.id, None]


def test_a_device_in_use_cannot_be_reserved():
    with acquire(PIXEL, ANYONE, "pytest"), pytest.raises(DeviceInUseError, match="held by pytest"):
        tenants.allocate([PIXEL], ACME)


def test_a_lease_id_opens_nothing_for_another_tenant():
    lease_id = tenants.allocate([PIXEL], ACME).lease_id
    for attempt in (tenants.release, tenants.heartbeat, lambda run: acquire(PIXEL, run, "rival")):
        with pytest.raises(UnauthorizedError) as error:
            attempt(replace(RIVAL, lease_id=lease_id))
        assert error.value.reason == "LEASE_SCOPE_MISMATCH"
    assert holder_of(PIXEL).kind == "reservation"


def test_a_run_with_two_reservations_must_choose():
    tenants.allocate([PIXEL], ACME)
    second = tenants.allocate([NEXUS], ACME)
    with pytest.raises(InvalidArgsError, match="--mob-lease-id"):
        reserved_device(ACME)
    assert reserved_device(replace(ACME, lease_id=second.lease_id)) == NEXUS.id
    assert reserved_device(replace(ACME, devices=("all",))) is None


def test_half_a_name_is_refused_rather_than_ignored():
    with pytest.raises(UnauthorizedError, match="both a tenant and a run id"):
        acquire(PIXEL, Settings(tenant="acme"), "run")
    with pytest.raises(InvalidArgsError, match="is not a tenant"):
        tenants.allocate([PIXEL], replace(ACME, tenant="a b"))
