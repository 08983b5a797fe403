"""Settings from the command line, the environment and the ini file, in that order."""

from __future__ import annotations

import math
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.ini_files import find_root, read_keys
from pytest_mobsmoke.core.phrases import Phrase, setting
from pytest_mobsmoke.core.settings import OPTIONS, PLATFORM_PREFIX, Option, Settings, option_name

VARIABLE_NAME = re.compile(r"(?!AD_)[A-Z_][A-Z0-9_]*")
# Set while a virtual lab runs that this process or one of its parents started for itself.
OWN_LAB = "MOBSMOKE_LAB_IS_OWN"

_NAMING_REAL_DEVICES = ("wda", "wda_app", "wda_team", "boot", "shutdown", "ios_simulator_set")
_NAMING_ANY_DEVICE = ("devices", "android_allowlist")  # Ids and names may hold any character.
_STRICT_XFAIL = ("strict_xfail", "xfail_strict", "strict")  # pytest's keys, the strongest first.
_LISTS = ("words", "lines", "paths")
# No entry of these can hold a space, so a space separates two.
_SPLIT_AT_SPACES = ("permissions", "plugins", "reverse", "secrets")
# `Order #3` is text, but no list of names holds a `#`.
_COMMENT = re.compile(r"""("[^"]*"|(?<!\w)'[^']*')|(?:^|\s)[#;](?:\s.*|$)""")
_COMMENT_AFTER_WORDS = re.compile(r"(?:^|\s)[#;].*")
_QUOTED = re.compile(r"""(["'])((?:(?!\1).)*)\1""")


@dataclass(frozen=True)
class Configuration:
    """A configuration is what the user wrote, before it is converted into settings."""

    cwd: Path
    root: Path
    given: Mapping[str, Any] = field(default_factory=dict)  # By field name.
    ini: Mapping[str, Any] = field(default_factory=dict)  # By key, with pytest's own keys too.
    is_toml: bool = False

    @classmethod
    def find(
        cls,
        given: Mapping[str, Any] | None = None,
        cwd: Path | None = None,
        paths: Sequence[str | Path] = (),
    ) -> Configuration:
        """The configuration that `pytest PATHS` would use in `cwd`."""
        cwd = cwd or Path.cwd()
        root, file = find_root(cwd, [absolute_path(path, cwd) for path in paths])
        return cls.from_file(file, given or {}, cwd=cwd, root=root)

    @classmethod
    def from_file(
        cls, file: Path | None, given: Mapping[str, Any], *, cwd: Path, root: Path
    ) -> Configuration:
        """The configuration in this file, with `given` on top."""
        if file is None or not file.is_file():
            return cls(cwd, root, given)
        return cls(cwd, root, given, read_keys(file) or {}, file.suffix == ".toml")

    def settings(self) -> Settings:
        """Convert and merge every source. Raises `InvalidArgsError` for a bad value."""
        values = {name: value for name in OPTIONS if (value := self.value(name)) is not None}
        values.setdefault("flows", self.root / Settings.flows)
        values.setdefault("artifacts", self.root / Settings.artifacts)
        strict = next((self.ini[key] for key in _STRICT_XFAIL if key in self.ini), False)
        return Settings(
            root=self.root,
            python_path=self._python_path(),
            xfail_strict=str(strict).lower() in ("true", "t", "yes", "y", "on", "1"),
            **values,
        )

    def value(self, name: str) -> Any:
        """One field of the settings as it stands now, or None if no source sets it."""
        value = None
        for source, raw, base in self._sources(name, OPTIONS[name]):
            if raw in (None, "", [], ()):
                continue
            weaker, value = value or (), _convert(source, raw, name, base)
            if name in ("env", "app"):
                # These add up. The last entry wins, so a platform's own goes after the general.
                by_rank = sorted(value, key=lambda entry: bool(PLATFORM_PREFIX.match(entry)))
                value = (*weaker, *by_rank)
        return value

    def _python_path(self) -> tuple[Path, ...]:
        written = self.ini.get("pythonpath", ())
        try:
            folders = shlex.split(written) if isinstance(written, str) else written
            return tuple(absolute_path(folder, self.root) for folder in folders)
        except (ValueError, TypeError) as error:
            raise InvalidArgsError(f"pythonpath is no list of folders: {error}") from None

    def _sources(self, name: str, option: Option) -> list[tuple[str, Any, Path]]:
        """Each place that may set it, from the weakest, and the folder its paths start from."""
        in_environment: list[tuple[str, Any, Path]] = [
            (each, os.environ.get(each), self.cwd) for each in reversed(option.variables)
        ]
        if name in _NAMING_REAL_DEVICES and OWN_LAB in os.environ:
            return in_environment  # The lab has set these.
        if name == "env":
            in_environment.append(("AD_VAR_*", _variables_in_environment(), self.cwd))
        in_ini = self.ini.get(f"mob_{name}") if option.in_ini else None
        if isinstance(in_ini, str) and not self.is_toml:
            in_ini = "\n".join(_as_meant(line, name) for line in in_ini.splitlines()).strip()
        return [
            (f"mob_{name}", in_ini, self.root),
            *in_environment,
            (option_name(name), self.given.get(name), self.cwd),
        ]


def load_settings(given: Mapping[str, Any] | None = None, cwd: Path | None = None) -> Settings:
    """The settings that pytest would use in `cwd`, for programs that run without it."""
    return Configuration.find(given, cwd).settings()


def _as_meant(line: str, name: str) -> str:
    """A line of an ini file, without the comment and quotes that its format would keep."""
    line = _unquoted(_COMMENT.sub(lambda found: found[1] or "", line).strip())
    if name != "env":
        return line
    key, equals, value = line.partition("=")
    return key + equals + _unquoted(value)


def _unquoted(text: str) -> str:
    return quoted[2] if (quoted := _QUOTED.fullmatch(text)) else text


def _variables_in_environment() -> list[str]:
    return [
        f"{name[7:]}={os.environ[name]}"
        for name in os.environ
        if name.startswith("AD_VAR_") and VARIABLE_NAME.fullmatch(name[7:])
    ]


def _convert(source: str, raw: object, name: str, base: Path) -> Any:
    option = OPTIONS[name]
    if option.kind in _LISTS:
        entries = _entries(raw, name)
        if name == "secrets":
            entries = list(map(_secret_name, entries))
        elif name == "app":
            _check_one_app_each(source, entries)
        elif name == "env":
            _check_variables(entries)
        return tuple(absolute_path(e, base) if option.kind == "paths" else e for e in entries)
    if isinstance(raw, list | dict):
        raise InvalidArgsError(f"{source} takes one value, not several")
    if option.kind == "flag":
        return _flag(source, raw)
    if option.kind in ("int", "float"):
        return _number(source, str(raw), option)
    if option.kind == "path":
        return absolute_path(str(raw), base)
    if option.choices and raw not in option.choices:
        raise InvalidArgsError(f"{source} is {raw!r}; use {' or '.join(option.choices)}")
    return str(raw)


def _entries(raw: object, name: str) -> list[str]:
    if isinstance(raw, list | tuple):
        entries = [str(entry) for entry in raw]
    else:
        entries = [line.strip() for line in str(raw).splitlines()]
    if OPTIONS[name].kind == "words":
        separator = r"[,\s]" if name in _SPLIT_AT_SPACES else ","
        if name not in _NAMING_ANY_DEVICE:
            entries = [_COMMENT_AFTER_WORDS.sub("", entry) for entry in entries]
        entries = [
            _unquoted(word.strip()) for each in entries for word in re.split(separator, each)
        ]
    return [entry for entry in entries if entry]


def _secret_name(entry: str) -> str:
    """A name that matched no variable would mask nothing, so each way to write one is read."""
    found = re.fullmatch(r"(!?)(?:\$\{?)?(?:AD_VAR_)?([\w.]+)\}?", entry)
    if found is None:
        # The entry may be the secret itself, so it is not shown.
        raise InvalidArgsError(
            "an entry of mob_secrets is not a variable's name",
            hint="Write the names alone, such as `mob_secrets = LOGIN, PIN`.",
        )
    return found[1] + found[2]


def absolute_path(raw: str | Path, base: Path) -> Path:
    """The path that the user means, with links left as they are."""
    return Path(os.path.normpath(base / expand_home(raw)))


def expand_home(raw: str | Path) -> Path:
    """The path with a leading `~` replaced."""
    return Path(os.path.expanduser(raw))  # noqa: PTH111 - pathlib's raises for `~nobody-here`.


def _flag(source: str, raw: object) -> bool:
    from configparser import ConfigParser

    try:
        return ConfigParser.BOOLEAN_STATES[str(raw).lower()]
    except KeyError:
        raise InvalidArgsError(f"{source} is {raw!r}; use true or false") from None


def _number(source: str, raw: str, option: Option) -> float:
    convert, noun = (int, "a whole number") if option.kind == "int" else (float, "a number")
    try:
        number: float = convert(raw)
    except ValueError:
        number = math.nan
    if not option.minimum <= number < math.inf:
        raise InvalidArgsError(f"{source} is {raw!r}; use {noun} from {option.minimum:g} up")
    return number


def _check_one_app_each(source: str, entries: Sequence[str]) -> None:
    apps: dict[str, str] = {}
    for entry in entries:
        if (other := apps.setdefault(entry.rpartition(":")[0], entry)) != entry:
            raise InvalidArgsError(
                f"{source} names both {other} and {entry}, and only one app can be watched",
                hint="Prefix each with android: or ios:, or name none to watch every app.",
            )


def _check_variables(entries: Sequence[str]) -> None:
    for entry in entries:
        name, equals, _ = entry.partition("=")
        if not equals:
            # The entry may be a secret that has lost its name, so it is not shown.
            raise InvalidArgsError(
                Phrase("a ", setting("env"), " entry has no `=`; write KEY=VALUE")
            )
        name = name[prefix.end() :] if (prefix := PLATFORM_PREFIX.match(name)) else name
        # Maestro's variables may be in any case.
        if not re.fullmatch(r"(?!AD_)[A-Za-z_][A-Za-z0-9_]*", name):
            raise InvalidArgsError(
                Phrase(setting("env"), f": {name!r} is not a variable name"),
                hint="Use letters, digits and underscores, and do not start with AD_.",
            )
