"""Opens a project, and refuses settings that would let a run check less than they say."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.configuration import VARIABLE_NAME, Configuration, absolute_path
from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.phrases import Phrase, setting
from pytest_mobsmoke.core.settings import OPTIONS, PLATFORM_PREFIX, Settings
from pytest_mobsmoke.core.text import did_you_mean
from pytest_mobsmoke.devices.registry import all_platforms, platforms_in_scope
from pytest_mobsmoke.health.counters import check_counter_settings
from pytest_mobsmoke.health.mob.probes import is_mob_app, is_mob_project
from pytest_mobsmoke.runner.builds import check_builds
from pytest_mobsmoke.runner.conftests import declares_ini_key
from pytest_mobsmoke.runner.flow_search import is_yaml
from pytest_mobsmoke.runner.shards import parse_shard
from pytest_mobsmoke.runner.toolkit import Toolkit


def open_project(
    given: Mapping[str, Any] | None = None,
    *,
    cwd: Path | None = None,
    paths: Sequence[str | Path] = (),
) -> Toolkit:
    """The project that `pytest PATHS` would find, checked, and with its conftest files' hooks."""
    configuration = Configuration.find(given, cwd, paths)
    toolkit = Toolkit(configuration.settings())
    named = [absolute_path(path, configuration.cwd) for path in paths]
    folders = [path if path.is_dir() else path.parent for path in named]
    try:
        for folder in (configuration.root, toolkit.settings.flows, *folders):
            toolkit.load_conftests(folder)
    except InvalidArgsError as error:
        if paths:  # A device can be driven without them, but no flow can be judged.
            raise
        toolkit.notes.append(f"some hooks are left out: {error.summary}")
    check_settings(configuration, toolkit.settings, named)
    if paths:  # Without any, a session may be about to record the folder's first flow.
        check_flow_folders(configuration, toolkit.settings)
    return toolkit


def check_settings(
    configuration: Configuration,
    settings: Settings,
    paths: Sequence[Path],
    is_declared: Callable[[str], bool] = lambda key: False,
) -> None:
    """Raise `MobError` for a slip. `is_declared` knows the ini keys of other plugins."""
    for name, value in configuration.given.items():
        if "" in (value if isinstance(value, list) else [value]):
            raise InvalidArgsError(
                Phrase(setting(name), " is empty"),
                hint="Is a shell variable unset? Give it a value, or leave the option out.",
            )
    for key in configuration.ini:
        hint = _meant_key(key)
        if hint and not (is_declared(key) or declares_ini_key(configuration.root, key)):
            raise InvalidArgsError(f"unknown ini key {key}", hint=hint)
    _check_platforms(settings)
    _check_variable_names(settings, paths)
    check_counter_settings(settings)
    check_builds(settings)
    if settings.engine != "native":
        from pytest_mobsmoke.agent_device.program import check_engine

        check_engine(settings)
    parse_shard(settings.shard)
    if settings.before and not settings.before.is_file():
        raise InvalidArgsError(Phrase(setting("before"), f": {settings.before} is not a file"))
    for port in settings.reverse:
        if not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 1 << 16):
            raise InvalidArgsError(Phrase(setting("reverse"), f" is {port!r}; use a port number"))
    if settings.reset == "data" and _would_clear_mob_app(settings):
        raise InvalidArgsError(
            Phrase(setting("reset", "data"), " would erase this Mob app's runtime"),
            hint=Phrase("Its code is deployed as data. Use ", setting("reset", "relaunch"), "."),
        )


def check_flow_folders(configuration: Configuration, settings: Settings) -> None:
    """Refuse a flows folder or a workspace that was named and is not there."""
    is_named = "flows" in configuration.given or "mob_flows" in configuration.ini
    for name, folders in (("flows", [settings.flows] * is_named), ("maestro", settings.maestro)):
        source = setting(name) if name in configuration.given else f"mob_{name}"
        for folder in folders:
            if not folder.is_dir():
                raise InvalidArgsError(Phrase(source, f": {folder} is not a folder"))


def _meant_key(key: str) -> str:
    """What to write in place of a key that looks like one of ours and is not."""
    found = re.fullmatch(r"(?:--)?mob(?:smoke)?[-_.](.+)", key.lower())
    if found is None:
        return ""
    name = found[1].replace("-", "_")
    if name in OPTIONS and not OPTIONS[name].in_ini:
        return Phrase("It cannot be set in the ini file; give ", setting(name), ".")
    if name in OPTIONS:
        return "" if key == f"mob_{name}" else f"Did you mean `mob_{name}`?"
    known = [name for name, option in OPTIONS.items() if option.in_ini]
    return did_you_mean(name, known).replace("`", "`mob_", 1)


def _would_clear_mob_app(settings: Settings) -> bool:
    apps = {platform: settings.app_for(platform) for platform in all_platforms(settings)}
    if not any(apps.values()):
        return is_mob_project(settings)
    return any(app and is_mob_app(settings, app, platform) for platform, app in apps.items())


def _check_platforms(settings: Settings) -> None:
    platforms_in_scope(settings)
    known = all_platforms(settings)
    for name in ("app", "env", "launch_args", "permissions"):
        for prefix in filter(None, map(PLATFORM_PREFIX.match, getattr(settings, name))):
            if prefix[1] not in known:
                raise InvalidArgsError(
                    Phrase(setting(name), f": there is no platform {prefix[1]!r}"),
                    hint=f"Use {', '.join(known)}.",
                )


def _check_variable_names(settings: Settings, paths: Sequence[Path]) -> None:
    """Only a Maestro flow can read a variable that is not in capitals."""
    for entry in settings.env:
        name = entry.partition("=")[0].rpartition(":")[2]
        if VARIABLE_NAME.fullmatch(name) or settings.maestro:
            continue
        files = (file for path in (*paths, settings.flows) for file in (path, *path.glob("*")))
        if not any(map(is_yaml, files)):
            raise InvalidArgsError(
                Phrase(setting("env"), f": {name!r} is not a variable name"),
                hint="Use capitals, digits and underscores, and do not start with AD_.",
            )
