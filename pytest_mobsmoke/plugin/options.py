"""The settings as pytest options and ini keys."""

from __future__ import annotations

from typing import Any, Literal

import pytest

from pytest_mobsmoke.core.settings import OPTIONS, option_name

# With one of these, a run may have several devices.
NAMING_DEVICES = ("devices", "pool", "boot")

_INI_TYPES: dict[str, Literal["linelist", "bool", "int", "float"]] = {
    "words": "linelist",
    "lines": "linelist",
    "paths": "linelist",
    "flag": "bool",
    "int": "int",
    "float": "float",
}


def declare(parser: pytest.Parser) -> None:
    group = parser.getgroup("mobsmoke", "mobile smoke tests")
    for name, option in OPTIONS.items():
        ini_type = _INI_TYPES.get(option.kind)
        if option.in_ini:
            parser.addini(f"mob_{name}", option.help, ini_type, default=None)
        if not option.on_command_line:
            continue
        how: dict[str, Any] = {"action": "store_true"}
        if option.kind != "flag":
            action = "append" if ini_type == "linelist" else "store"
            how = {"action": action, "metavar": option.metavar}
        group.addoption(option_name(name), default=None, help=option.help, **how)


def given(config: pytest.Config) -> dict[str, Any]:
    """What the command line sets, by field name."""
    values = {name: getattr(config.option, f"mob_{name}", None) for name in OPTIONS}
    return {name: value for name, value in values.items() if value is not None}


def in_ini(config: pytest.Config) -> dict[str, Any]:
    values = {}
    for name in (name for name, option in OPTIONS.items() if option.in_ini):
        try:
            values[name] = config.getini(f"mob_{name}")
        except (TypeError, ValueError) as error:
            raise pytest.UsageError(f"mob_{name}: {error}") from None
    return {name: value for name, value in values.items() if value is not None}


def is_used(config: pytest.Config) -> bool:
    """Whether anything shows, before collection, that this run is for us."""
    if hasattr(config, "workerinput"):
        return "mobsmoke" in config.workerinput
    if any(config.getoption(name, False) for name in ("help", "markers", "version", "cacheshow")):
        return False
    if given(config) or in_ini(config):
        return True
    # Workers cannot choose devices for themselves, so their controller must know of flows now.
    return bool(config.getoption("tx", None)) and (
        any(argument.partition("::")[0].endswith(".ad") for argument in config.args)
        or any((config.rootpath / "smoke").glob("**/*.ad"))
    )
