"""Which `.ad` files are flows to collect."""

from __future__ import annotations

import os
from fnmatch import fnmatch
from pathlib import Path

import pytest

from pytest_mobsmoke.core.configuration import absolute_path
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.plugin import options

_ASKING_FOR_FLOWS = {
    *options.NAMING_DEVICES,
    *"app engine flows install platform tenant virtual wda".split(),
}
_PLACES = pytest.StashKey[tuple[Path, set[Path]]]()


def holds_flow(file: Path, config: pytest.Config) -> bool:
    return _base_of(file, config) is not None


def is_fragment(file: Path, config: pytest.Config) -> bool:
    base = _base_of(file, config) or file.parent
    return any(part.startswith("_") for part in file.relative_to(base).parts)


def is_folder_of_flows(folder: Path, config: pytest.Config) -> bool:
    wanted = holds_flow(folder / "flow.ad", config) and not _is_ignored(folder, config)
    return wanted and any(folder.glob("**/*.ad"))


def add_flows_folder(config: pytest.Config, settings: Settings) -> None:
    """With devices asked for and no path named, the flows are collected despite `testpaths`."""
    given, ini = options.given(config), options.in_ini(config)
    if "flows" in given | ini and not settings.flows.is_dir():
        source = "--mob-flows" if "flows" in given else "mob_flows"
        raise pytest.UsageError(f"{source}: {settings.flows} is not a folder")
    by_default = config.args_source == config.ArgsSource.TESTPATHS
    asked = given.keys() & _ASKING_FOR_FLOWS or (by_default and ini.keys() & options.NAMING_DEVICES)
    if not asked or config.args_source == config.ArgsSource.ARGS or not settings.flows.is_dir():
        return
    covered = any(settings.flows.is_relative_to(path) for path in _argument_paths(config))
    if not covered and not _is_ignored(settings.flows, config):
        # Relative, since pytest refuses an argument with brackets, as a parent folder may have.
        config.args.append(os.path.relpath(settings.flows, config.invocation_params.dir))


def _base_of(file: Path, config: pytest.Config) -> Path | None:
    """The folder that makes this file a flow."""
    if _PLACES not in config.stash:
        named = _argument_paths(config) if config.args_source == config.ArgsSource.ARGS else set()
        config.stash[_PLACES] = _flows_folder(config), named
    flows, named = config.stash[_PLACES]
    if file.is_relative_to(flows):
        return flows
    if file in named or file.parent in named:
        return file.parent
    # `pytest .` names the whole project, whose flows are those in the flows folder.
    folders = (folder for folder in file.parents if folder in named)
    return next((f for f in folders if not (flows.is_relative_to(f) and flows.is_dir())), None)


def _flows_folder(config: pytest.Config) -> Path:
    if given := config.getoption("mob_flows"):
        return absolute_path(given, config.invocation_params.dir)
    return absolute_path(config.getini("mob_flows") or Settings.flows, config.rootpath)


def _argument_paths(config: pytest.Config) -> set[Path]:
    start = config.invocation_params.dir
    return {absolute_path(argument.partition("::")[0], start) for argument in config.args}


def _is_ignored(path: Path, config: pytest.Config) -> bool:
    start = config.invocation_params.dir
    patterns = (config.getoption("ignore") or []) + (config.getoption("ignore_glob") or [])
    return any(fnmatch(str(path), str(absolute_path(each, start))) for each in patterns)
