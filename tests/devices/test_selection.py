from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_mobsmoke.core.errors import DeviceNotFoundError, InvalidArgsError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.discovery import with_unique_names
from pytest_mobsmoke.devices.selection import select

PIXEL = Device("emulator-5554", "Pixel_8", "android", "emulator")
PHONE = Device("R58M123", "R58M123", "android", "device")
SIMULATOR = Device("6C1F2A3B-0000-4000-8000-000000000001", "iPhone_16", "ios", "simulator")
FLEET = [PIXEL, PHONE, SIMULATOR]


def asking(entries, **more):
    return Settings(devices=tuple(filter(None, entries.split(","))), **more)


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("all", [PIXEL, SIMULATOR]),
        ("physical", [PHONE]),
        ("all,physical", FLEET),
        ("none", []),
        ("emulator-5554", [PIXEL]),
        ("6c1f2a3b", [SIMULATOR]),
        ("iPhone 16", [SIMULATOR]),
        ("iPhone_16,physical,pixel_8,emulator-5554", FLEET),
    ],
)
def test_a_list_selects_each_device_once_in_discovery_order(entries, expected):
    assert select(FLEET, asking(entries)) == expected


@pytest.mark.parametrize("entries", ["", "auto", "all"])
def test_a_lone_phone_is_never_picked_unasked(entries):
    assert select([PHONE, PIXEL], asking(entries)) == [PIXEL]
    with pytest.raises(DeviceNotFoundError, match="--mob-devices=physical"):
        select([PHONE], asking(entries))


def test_auto_lists_the_choices():
    with pytest.raises(InvalidArgsError, match=r"Pixel_8 \(emulator-5554\), iPhone_16 \(6C1F"):
        select(FLEET, Settings())


@pytest.mark.parametrize("entry", ["Pixel", "emulator-55", "6C1F2A3", "physical"])
def test_one_entry_that_matches_nothing_is_an_error(entry):
    settings = asking(f"Pixel_8,{entry}")
    with pytest.raises(DeviceNotFoundError, match="Found: Pixel_8"):
        select([PIXEL, SIMULATOR], settings)
    assert select([PIXEL, SIMULATOR], settings, missing_ok=True) == [PIXEL]


def test_everything_may_lack_phones_but_not_devices():
    assert select([PIXEL], asking("all,physical")) == [PIXEL]
    with pytest.raises(DeviceNotFoundError, match="--mob-boot"):
        select([], asking("all,physical"))


def test_none_cannot_hide_in_a_list():
    with pytest.raises(InvalidArgsError, match="cannot be combined"):
        select(FLEET, asking("all,none"))


def test_twins_are_told_apart_by_id():
    twins = with_unique_names([PIXEL, Device("emulator-5556", "Pixel_8", "android", "emulator")])
    assert select(twins, asking("Pixel_8-emulator-5556")) == twins[1:]
    with pytest.raises(InvalidArgsError, match="'Pixel_8' matches 2 devices"):
        select(twins, asking("Pixel_8"))


def test_a_simulator_is_found_by_the_name_that_xcode_shows():
    pad = Device("0A1B2C3D-0000", "Ada_s_iPad_11-inch_M4", "ios", "simulator")
    assert select([PIXEL, pad], asking("Ada's iPad 11-inch (M4)")) == [pad]


def test_booted_pooled_and_reserved_devices_replace_auto():
    assert select(FLEET, Settings(boot=("iPhone 16",))) == [SIMULATOR]
    assert select(FLEET, asking("physical", boot=("x",)), booted=[PIXEL.id]) == [PIXEL, PHONE]
    assert select(FLEET, Settings(pool=1)) == [PIXEL, SIMULATOR]
    assert select(FLEET, Settings(), reserved=PHONE.id) == [PHONE]


@pytest.mark.parametrize(
    ("scope", "hint"),
    [
        ({"android_allowlist": ("a", "b")}, "allowlist hides every serial but a, b"),
        ({"platform": "ios"}, "Only ios devices"),
        ({"ios_simulator_set": Path("/my set")}, "xcrun simctl --set '/my set' create"),
    ],
)
def test_the_error_says_when_scope_may_hide_the_target(scope, hint):
    with pytest.raises(DeviceNotFoundError, match=hint):
        select([], asking("emulator-5554", **scope))


@given(st.lists(st.sampled_from(["Pixel", "pixel", "Pixel_8", "平板", "手机"]), max_size=6))
def test_every_discovered_name_selects_its_own_device(names):
    devices = with_unique_names(
        [Device(f"emulator-{at}", name, "android", "emulator") for at, name in enumerate(names)]
    )
    assert len({device.name.casefold() for device in devices}) == len(devices)
    for device in devices:
        assert select(devices, Settings(devices=(device.name,))) == [device]
