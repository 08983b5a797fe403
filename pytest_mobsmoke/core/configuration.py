"""Settings from the command line, the environment and the ini file, in that order."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.settings import (
    OPTIONS,
    PLATFORM_PREFIXES,
    Option,
    Settings,
    option_name,
)

VARIABLE_NAME = re.compile(r"(?!AD_)[A-Z_][A-Z0-9_]*")

# In pytest's order of preference, with the tables that hold its keys.
_INI_FILES = {
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}


def load_settings(given: Mapping[str, Any] | None = None, cwd: Path | None = None) -> Settings:
    """The settings that pytest would use in `cwd`, for programs that run without it."""
    cwd = cwd or Path.cwd()
    root, ini = _find_ini(cwd)
    ini = {key.removeprefix("mob_"): value for key, value in ini.items() if key.startswith("mob_")}
    return merge_settings(given or {}, ini, cwd=cwd, root=root)


def merge_settings(
    given: Mapping[str, Any], ini: Mapping[str, Any], *, cwd: Path, root: Path
) -> Settings:
    """Both mappings are keyed by field name, and may hold text still to be converted."""
    values: dict[str, Any] = {
        "flows": root / Settings.flows,
        "artifacts": root / Settings.artifacts,
    }
    for name, option in OPTIONS.items():
        sources = [(f"mob_{name}", ini.get(name) if option.in_ini else None, root)]
        sources += [(each, os.environ.get(each), cwd) for each in reversed(option.variables)]
        if name == "env":
            sources.append(("AD_VAR_*", _variables_in_environment(), cwd))
        sources.append((option_name(name), given.get(name), cwd))
        for source, raw, base in sources:
            if raw is None or raw in ("", [], ()):
                continue
            value = _convert(source, raw, option, base)
            if name == "app":
                _check_one_app_each(source, value)
            if name in ("env", "app"):
                # These add up. The last entry wins, so a platform's own goes after the general.
                by_rank = sorted(value, key=lambda entry: entry.startswith(PLATFORM_PREFIXES))
                value = (*values.get(name, ()), *by_rank)
            values[name] = value
    settings = Settings(root=root, **values)
    _check_variables(settings)
    return settings


def _variables_in_environment() -> list[str]:
    return [
        f"{name[7:]}={value}"
        for name, value in os.environ.items()
        if name.startswith("AD_VAR_") and VARIABLE_NAME.fullmatch(name[7:])
    ]


def _convert(source: str, raw: Any, option: Option, base: Path) -> Any:
    if option.kind == "flag":
        return _flag(source, raw)
    if option.kind in ("int", "float"):
        return _number(source, raw, option)
    if option.kind == "path":
        return absolute_path(raw, base)
    if option.kind == "text":
        if option.choices and raw not in option.choices:
            raise InvalidArgsError(f"{source} is {raw!r}; use {' or '.join(option.choices)}")
        return str(raw)
    entries = [line.strip() for line in raw.splitlines()] if isinstance(raw, str) else raw
    if option.kind == "words":
        entries = [word.strip() for entry in entries for word in entry.split(",")]
    return tuple(
        absolute_path(each, base) if option.kind == "paths" else each for each in entries if each
    )


def absolute_path(raw: str | Path, base: Path) -> Path:
    return Path(os.path.normpath(base / expand_home(raw)))


def expand_home(raw: str | Path) -> Path:
    return Path(os.path.expanduser(raw))  # noqa: PTH111 - pathlib's raises for `~nobody-here`.


def _flag(source: str, raw: Any) -> bool:
    from configparser import ConfigParser

    try:
        return ConfigParser.BOOLEAN_STATES[str(raw).lower()]
    except KeyError:
        raise InvalidArgsError(f"{source} is {raw!r}; use true or false") from None


def _number(source: str, raw: Any, option: Option) -> float:
    convert, noun = (int, "a whole number") if option.kind == "int" else (float, "a number")
    try:
        number: float = convert(raw)
    except ValueError:
        number = math.nan
    if not option.minimum <= number < math.inf:
        raise InvalidArgsError(f"{source} is {raw!r}; use {noun} from {option.minimum:g} up")
    return number


def _check_one_app_each(source: str, entries: tuple[str, ...]) -> None:
    apps: dict[str, str] = {}
    for entry in entries:
        if (other := apps.setdefault(entry.rpartition(":")[0], entry)) != entry:
            raise InvalidArgsError(
                f"{source} names both {other} and {entry}, and only one app can be watched",
                hint="Prefix each with android: or ios:, or name none to watch every app.",
            )


def _check_variables(settings: Settings) -> None:
    for entry in settings.env:
        name, equals, _ = re.sub("^(android|ios):", "", entry).partition("=")
        if not equals:
            # The entry may be a secret that has lost its name, so it is not shown.
            raise InvalidArgsError("a --mob-env entry has no `=`; write KEY=VALUE")
        if not VARIABLE_NAME.fullmatch(name):
            raise InvalidArgsError(
                f"--mob-env: {name!r} is not a variable name",
                hint="Use capitals, digits and underscores, and do not start with AD_.",
            )


def own_ini_keys(path: Path) -> list[str]:
    """The `mob_` keys that are written in one of pytest's configuration files."""
    table = _INI_FILES.get(path.name, "tool.pytest" if path.suffix == ".toml" else "pytest")
    return [key for key in _read_ini(path, table) or () if key.startswith("mob_")]


def _find_ini(cwd: Path) -> tuple[Path, Mapping[str, Any]]:
    for folder in (cwd, *cwd.parents):
        for name, table in _INI_FILES.items():
            if (folder / name).is_file():
                keys = _read_ini(folder / name, table)
                if keys is not None or name.lstrip(".").startswith("pytest."):
                    return folder, keys or {}
    return cwd, {}


def _read_ini(path: Path, table: str) -> Mapping[str, Any] | None:
    import iniconfig

    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix != ".toml":
            return iniconfig.IniConfig(path, text).sections.get(table)
        import tomllib

        keys: Any = tomllib.loads(text)
    except (OSError, ValueError, iniconfig.ParseError) as error:
        raise InvalidArgsError(f"cannot read {path}: {error}") from None
    for part in table.split("."):
        keys = keys.get(part, {})
    return keys.get("ini_options", keys) or None
