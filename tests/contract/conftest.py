"""The same tests run on the lab's two platforms, or with `--real-devices` on hardware."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from pytest_mobsmoke.core.configuration import load_settings
from pytest_mobsmoke.devices.discovery import discover
from pytest_mobsmoke.devices.drivers import make_driver
from pytest_mobsmoke.devices.selection import select
from pytest_mobsmoke.leases.lease import acquire
from pytest_mobsmoke.session.restore import restore_settings
from tests.support.labs import running_lab


def pytest_addoption(parser):
    parser.addoption(
        "--real-devices",
        metavar="LIST",
        help="Run tests/contract on these devices, written as for --mob-devices.",
    )


def real_devices(config):
    # The option exists only when the command line names this folder.
    return config.getoption("--real-devices", None)


def find(config, wanted):
    """`--mob-wda`, `--mob-wda-app`, `--mob-platform` and `--mob-timeout-scale` are honoured."""
    names = ("wda", "wda_app", "platform", "timeout_scale")
    given = {name: config.getoption(f"mob_{name}", None) for name in names}
    settings = load_settings({name: value for name, value in given.items() if value})
    settings = replace(settings, devices=tuple(wanted.split(",")))
    return settings, select(discover(settings), settings)


def pytest_generate_tests(metafunc):
    if "driver" in metafunc.fixturenames:
        if wanted := real_devices(metafunc.config):
            ids = [device.id for device in find(metafunc.config, wanted)[1]]
        else:
            ids = ["virtual-android-1", "virtual-ios-1"]
        metafunc.parametrize("driver", ids, indirect=True, scope="module")


@pytest.fixture(scope="module")
def driver(request):
    with ExitStack() as stack:
        if not real_devices(request.config):
            stack.enter_context(running_lab("android=1,ios=1"))
        settings, (device,) = find(request.config, request.param)
        lease = stack.enter_context(acquire(device, settings, "the contract suite"))
        driver = make_driver(device, settings, lease.ledger)
        stack.callback(driver.close)
        driver.start()
        stack.callback(restore_settings, driver)
        yield driver
