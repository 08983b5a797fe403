from dataclasses import replace

import pytest

from pytest_mobsmoke.core.errors import DeviceBlockedError, DeviceInUseError, DeviceNotFoundError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.leases.lease import acquire
from pytest_mobsmoke.leases.occupancy import holder_of
from pytest_mobsmoke.leases.pool import earmark
from tests.leases.holders import IPHONE, NEXUS, PIXEL, kill, other_process

ONE, TWO = Settings(pool=1), Settings(pool=2)


def test_a_pool_takes_free_devices_of_each_platform():
    with acquire(PIXEL, ONE, "busy"), earmark([PIXEL, NEXUS, IPHONE], ONE, "pytest") as taken:
        assert taken.devices == [NEXUS, IPHONE]


def test_two_runs_get_different_devices():
    with earmark([PIXEL, NEXUS], ONE, "a") as one, earmark([PIXEL, NEXUS], ONE, "b") as other:
        assert (one.devices, other.devices) == ([PIXEL], [NEXUS])


def test_only_the_token_opens_an_earmarked_device_and_only_once():
    with earmark([PIXEL], ONE, "controller") as taken:
        for token in ("", "guess"):
            with pytest.raises(DeviceInUseError, match="held by controller"):
                acquire(PIXEL, ONE, "stranger", earmark=token)
        with other_process(f"acquire(PIXEL, Settings(), 'gw0', earmark={taken.token!r})") as worker:
            with pytest.raises(DeviceInUseError, match="held by gw0"):
                acquire(PIXEL, ONE, "gw1", earmark=taken.token)
            kill(worker)
        assert holder_of(PIXEL).name == "controller"
        acquire(PIXEL, ONE, "gw2", earmark=taken.token).release()
    assert holder_of(PIXEL) is None


def test_earmarks_die_with_their_process():
    with other_process("earmark([PIXEL, NEXUS], Settings(pool=2), 'controller')") as controller:
        assert holder_of(NEXUS).pid == controller.pid
        kill(controller)
    earmark([PIXEL, NEXUS], TWO, "next").release()


def test_too_few_free_devices_takes_none_and_names_the_holders():
    with acquire(NEXUS, ONE, "busy"):
        with pytest.raises(
            DeviceInUseError, match="2 free android devices needed, 1 found"
        ) as error:
            earmark([PIXEL, NEXUS], TWO, "pytest")
        assert "Nexus (emulator-5556) is held by busy" in error.value.message
        assert holder_of(PIXEL) is None


def test_a_pool_waits_for_a_device():
    busy = acquire(NEXUS, ONE, "busy")
    patient = replace(TWO, lease_wait=60)
    with earmark([PIXEL, NEXUS], patient, "pytest", on_wait=lambda _: busy.release()) as taken:
        assert taken.devices == [PIXEL, NEXUS]


def test_a_pool_that_can_never_fill_does_not_wait():
    patient = replace(TWO, lease_wait=1000)
    offline = replace(NEXUS, blocked="it is offline")
    with pytest.raises(DeviceNotFoundError, match="the selection has 1"):
        earmark([PIXEL], patient, "pytest")
    with pytest.raises(DeviceBlockedError, match="is blocked: it is offline"):
        earmark([PIXEL, offline], patient, "pytest")
    with earmark([offline, PIXEL], ONE, "pytest") as taken:
        assert taken.devices == [PIXEL]
