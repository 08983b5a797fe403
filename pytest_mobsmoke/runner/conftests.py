"""`conftest.py` files, for commands that run without pytest.

Only one that binds a hook's name is imported, since others may need the test environment.
"""

from __future__ import annotations

import ast
import functools
import importlib.util
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_mobsmoke.core.configuration import load_settings
from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.extensions import Extensions
from pytest_mobsmoke.core.settings import Settings


def settings_with_platforms(given: Mapping[str, Any]) -> Settings:
    """The project's settings, with its conftest files loaded for the platforms that they add."""
    settings = load_settings(given)
    with suppress(InvalidArgsError):  # A reservation can be given back without any hook.
        extensions = Extensions(settings)
        for folder in (settings.root, settings.flows):
            for conftest in conftests_with_hooks(folder, settings.root):
                extensions.add(conftest)
    return settings


def conftests_with_hooks(folder: Path, root: Path) -> list[ModuleType]:
    """Those that may hold one of our hooks, from the project's folder down. No other is run."""
    folder, root = Path(os.path.realpath(folder)), root.resolve()
    inside = (each for each in reversed((folder, *folder.parents)) if each.is_relative_to(root))
    files = (each / "conftest.py" for each in inside)
    return [_import(file) for file in files if _may_have_hook(file)]


def declares_ini_key(root: Path, key: str) -> bool:
    """Whether a conftest file of the project, loaded or not, gives this key to `addini`."""
    for file in root.rglob("conftest.py"):
        with suppress(OSError, SyntaxError, ValueError):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "addini":
                    arguments = (*node.args[:1], *(each.value for each in node.keywords))
                    if any(getattr(each, "value", None) == key for each in arguments):
                        return True
    return False


def _may_have_hook(path: Path) -> bool:
    try:
        return any(map(_may_bind_hook, ast.walk(ast.parse(path.read_bytes(), path))))
    except OSError:
        return False
    except (SyntaxError, ValueError) as error:
        raise _not_importable(path, error) from None


def _may_bind_hook(node: ast.AST) -> bool:
    match node:
        case ast.alias():
            return (node.asname or node.name).startswith(("mobsmoke_", "*"))
        case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
            return name.startswith("mobsmoke_")
    return False


@functools.cache
def _import(path: Path) -> ModuleType:
    """As pytest does by default, so that it finds its neighbours and its package."""
    top = next(folder for folder in path.parents if not (folder / "__init__.py").is_file())
    package = ".".join(path.parent.relative_to(top).parts)
    name = f"{package}.conftest" if package else f"conftest_{abs(hash(path))}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(top))
    try:
        spec.loader.exec_module(module)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # `pytest.importorskip` raises no Exception.
        raise _not_importable(path, error) from error
    return module


def _not_importable(path: Path, error: BaseException) -> InvalidArgsError:
    return InvalidArgsError(
        f"cannot import {path}: {type(error).__name__}: {error}",
        hint="Move your hooks to a module of their own, and list it in mob_plugins.",
    )
