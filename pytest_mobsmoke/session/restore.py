"""Device-wide settings, saved before a step changes them and put back afterwards."""

from __future__ import annotations

from pytest_mobsmoke.core.errors import DeviceLostError, DriverError, MobError
from pytest_mobsmoke.devices.driver import Driver

_PREFIX = "setting."


def save_setting(driver: Driver, name: str) -> None:
    """Only the value from before the first change is kept."""
    key = _PREFIX + name
    if key not in driver.ledger and (saved := driver.system.read_setting(name)) is not None:
        driver.ledger[key] = saved


def restore_settings(driver: Driver) -> list[str]:
    """Returns a note for each setting that could not be put back, and is left for the next try."""
    notes = []
    # Last first, since settings overlap: airplane mode turns Wi-Fi off.
    for key in reversed([key for key in driver.ledger if key.startswith(_PREFIX)]):
        name = key.removeprefix(_PREFIX)
        try:
            _put_back(driver, name, driver.ledger[key])
        except DeviceLostError:
            raise
        except MobError as error:
            notes.append(f"could not put the setting {name} back: {error.message}")
        else:
            del driver.ledger[key]
    return notes


def _put_back(driver: Driver, name: str, saved: object) -> None:
    """Writing the same value twice does no harm, so a lost request is sent again."""
    try:
        driver.system.restore_setting(name, saved)
    except DriverError:
        driver.system.restore_setting(name, saved)
