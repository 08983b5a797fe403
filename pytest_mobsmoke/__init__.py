"""Mobile smoke tests in pytest.

These names are the public interface. Each loads on first use, so an unused plugin costs nothing.
Type checkers and editors read them from `__init__.pyi`.
"""

_NAMES = {
    "api.expectations": "expect",
    "api.locator": "Locator",
    "api.mob_device": "MobDevice MobHealth",
    "api.mob_session": "MobSession",
    "core.errors": (
        "DeviceLostError DriverError InvalidArgsError MobError StepError UnsupportedError"
    ),
    "core.records": "Finding StepRecord",
    "core.settings": "Settings",
    "devices.device": "Device",
    "devices.driver": "Apps Driver System Traits",
    "devices.ledger": "Ledger",
    "devices.platform": "Bootable Build Check Platform",
    "flows.ad.user_verbs": "VerbSession",
    "health.probe": "Event Moment Probe ProbeUnreachableError Reading Span",
    "screen.geometry": "Point Rect",
    "screen.tree": "Node Screen",
    "session.command": "Command Flag command",
    "session.step": "Output Step",
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names.split()}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
