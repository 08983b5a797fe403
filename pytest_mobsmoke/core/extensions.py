"""A pluggy manager of our own, so that the hooks work without pytest."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType
from typing import Any

import pluggy

from pytest_mobsmoke.core import hookspecs
from pytest_mobsmoke.core.errors import InvalidArgsError, MobError
from pytest_mobsmoke.core.settings import Settings

_BUILT_IN = ("pytest_mobsmoke.platforms.android.platform", "pytest_mobsmoke.platforms.ios.platform")
_by_project: dict[tuple[Path, tuple[str, ...]], Extensions] = {}


def extensions_for(settings: Settings) -> Extensions:
    """The project's latest manager, which also has the conftest files that were added to it."""
    return _by_project.get((settings.root, settings.plugins)) or Extensions(settings)


class Extensions(pluggy.PluginManager):
    """The manager starts with the built-in platforms, the entry points and `mob_plugins`."""

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__("mobsmoke")
        self.add_hookspecs(hookspecs)
        for name in _BUILT_IN:
            self.add(importlib.import_module(name))
        self.load_setuptools_entrypoints("mobsmoke")
        if settings:
            sys.path[:0] = [str(each) for each in settings.python_path if str(each) not in sys.path]
        if settings and settings.plugins:
            if str(settings.root) not in sys.path:
                sys.path.append(str(settings.root))
            for name in settings.plugins:
                self.add(_import(name))
        if settings:
            _by_project[settings.root, settings.plugins] = self

    def new_hooks(self, module: object) -> list[str]:
        """The names of its hooks that have not been added, from it or from another module."""
        if self._has_module(module):
            return []
        added = [
            each.function for hook in vars(self.hook).values() for each in hook.get_hookimpls()
        ]
        names = (name for name in dir(module) if self.parse_hookimpl_opts(module, name) is not None)
        return [name for name in names if getattr(module, name) not in added]

    def _has_module(self, module: object) -> bool:
        """A conftest file that mob_plugins lists is imported twice."""
        return self.is_registered(module) or self.has_plugin(_name_of(module))

    def add(self, module: object) -> None:
        """Register a module's hooks, once."""
        if self._has_module(module):
            return
        try:
            self.register(module, name=_name_of(module))
            self.check_pending()
        except pluggy.PluginValidationError as error:
            raise InvalidArgsError(str(error)) from None

    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        """Take a function for a hook by its name alone, as pytest does."""
        # A function of another name is a misspelt hook. A fixture is no function.
        if name.startswith("mobsmoke_") and (
            hasattr(hookspecs, name) or isinstance(getattr(plugin, name), FunctionType)
        ):
            return super().parse_hookimpl_opts(plugin, name) or {}
        return None

    def gather(self, hook: str, **arguments: Any) -> list[Any]:
        """Everything that the hook's implementations return, in the order they were added."""
        try:
            results: list[Iterable[Any]] = getattr(self.hook, hook)(**arguments)
            return [item for result in reversed(results) for item in result]
        except MobError:
            raise
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            said = f"{type(error).__name__}: {error}"
            if frame.filename == __file__:
                raise InvalidArgsError(f"the hook {hook} did not return a list: {said}") from error
            hint = f"See {frame.filename}:{frame.lineno}."
            raise InvalidArgsError(f"the hook {hook} failed: {said}", hint=hint) from error


def _name_of(module: object) -> str:
    file = getattr(module, "__file__", None)
    return os.path.realpath(file) if file else str(id(module))


def _import(name: str) -> object:
    try:
        return importlib.import_module(name)
    except Exception as error:
        raise InvalidArgsError(
            f"mob_plugins: cannot import {name}: {type(error).__name__}: {error}"
        ) from error
