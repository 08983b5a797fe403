"""`mobsmoke lint`: check flows without a device."""

from __future__ import annotations

import argparse
import functools
import importlib.util
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_mobsmoke.cli.output import print_json
from pytest_mobsmoke.core.configuration import load_settings
from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.extensions import Extensions
from pytest_mobsmoke.core.secrets import Secrets
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.core.text import counted, printable
from pytest_mobsmoke.replay.flow import load_flow
from pytest_mobsmoke.session.command import Command
from pytest_mobsmoke.session.table import command_table


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="mobsmoke lint", description="Check flows, no device.")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="Default: the folder of flows.")
    parser.add_argument("--json", action="store_true", help="Print one JSON document.")
    options = parser.parse_intermixed_args(argv)
    settings = load_settings()
    linter = _Linter(settings)
    paths = options.paths or [os.path.relpath(settings.flows)]
    flows = dict.fromkeys(flow for path in paths for flow in _flows_in(Path(path)))
    files = [linter.check(flow) for flow in flows]
    if options.json:
        print_json({"files": files})
    else:
        _print_text(files)
    return 0 if all(file["ok"] for file in files) else 1


def _flows_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    flows = sorted(
        each for each in path.rglob("*.ad") if not (each.is_dir() or each.name.startswith("."))
    )
    if not flows:
        raise InvalidArgsError(f"there is no .ad file in {path}")
    return flows


class _Linter:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tables: dict[tuple[Path, ...], Mapping[str, Command]] = {}

    def check(self, path: Path) -> dict[str, Any]:
        flow = load_flow(path, self._commands_for(path), root=Path())
        secrets = Secrets(self._settings.secrets)
        flow.add_secrets_to(secrets)
        steps = [
            {"line": step.line, "verb": step.verb, "args": list(map(secrets.mask, step.args))}
            for step in flow.steps
        ]
        return {
            "path": str(path),
            "ok": not flow.faults,
            "errors": [
                {"line": fault.line, "message": secrets.mask(fault.summary)}
                for fault in flow.faults
            ],
            "steps": steps,
        }

    def _commands_for(self, path: Path) -> Mapping[str, Command]:
        conftests = tuple(
            _conftests_with_verbs(path.resolve().parent, self._settings.root.resolve())
        )
        if conftests not in self._tables:
            extensions = Extensions(self._settings)
            for conftest in conftests:
                extensions.add(_import_conftest(conftest))
            self._tables[conftests] = command_table(extensions)
        return self._tables[conftests]


def _conftests_with_verbs(folder: Path, root: Path) -> Iterator[Path]:
    """From the project's folder down. Others are not run, and neither is any outside it."""
    for each in reversed((folder, *folder.parents)):
        if each.is_relative_to(root) and _adds_verbs(each / "conftest.py"):
            yield each / "conftest.py"


@functools.cache
def _adds_verbs(conftest: Path) -> bool:
    return os.access(conftest, os.R_OK) and b"mobsmoke_commands" in conftest.read_bytes()


@functools.cache
def _import_conftest(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"conftest_{abs(hash(path))}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.parent))  # As pytest does, so that it finds its neighbours.
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise InvalidArgsError(
            f"cannot import {path}: {type(error).__name__}: {error}",
            hint="Move your verbs to a module of their own, and list it in mob_plugins.",
        ) from error
    return module


def _print_text(files: list[dict[str, Any]]) -> None:
    for file in files:
        for error in file["errors"]:
            where = f"{file['path']}:{error['line']}" if error["line"] else file["path"]
            print(printable(f"{where}: {error['message']}"))
    errors = sum(len(file["errors"]) for file in files)
    print(f"{counted(len(files), 'flow')} checked, {counted(errors, 'error')}")
