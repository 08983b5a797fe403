"""The table of commands: ours, and those that users add."""

from __future__ import annotations

import importlib
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.text import did_you_mean
from pytest_mobsmoke.session.command import Command

if TYPE_CHECKING:
    from pytest_mobsmoke.core.extensions import Extensions

_MODULES = (
    "launch",
    "touch",
    "text",
    "checks",
    "find",
    "movement",
    "gestures",
    "snapshot",
    "keys",
    "alert",
    "media",
    "device",
    "packages",
    "react_native",
    "unsupported",
)
_VERB = re.compile(r"(?!(?:env|context)\Z)[A-Za-z][A-Za-z0-9_-]*")
# What people write after using agent-device's command line, or another tool.
_USUAL_MISTAKES = {
    "tap": "press",
    "long-press": "longpress",
    "launch": "open",
    "relaunch": "open APP --relaunch",
    "sleep": "wait",
    "assert": "is",
}


def command_table(extensions: Extensions | None = None) -> dict[str, Command]:
    modules = [importlib.import_module(f"{__package__}.commands.{name}") for name in _MODULES]
    table = {command.name: command for module in modules for command in module.COMMANDS}
    built_in = set(table)
    for added in extensions.gather("mobsmoke_commands") if extensions else ():
        if not isinstance(added, Command):
            raise InvalidArgsError(
                f"mobsmoke_commands returned {added!r}, which is not a command",
                hint="Decorate the function with @command(NAME).",
            )
        if not _VERB.fullmatch(added.name):
            raise InvalidArgsError(
                f"mobsmoke_commands: {added.name!r} cannot be a verb",
                hint="Use letters, digits, hyphens and underscores, and not `env` or `context`.",
            )
        if table.setdefault(added.name, added) is not added:
            clash = "is a built-in verb" if added.name in built_in else "is added twice"
            raise InvalidArgsError(f"mobsmoke_commands: `{added.name}` {clash}", hint="Rename it.")
    return table


def look_up(commands: Mapping[str, Command], verb: str) -> Command:
    if verb in commands:
        return commands[verb]
    meant = _USUAL_MISTAKES.get(verb.lower())
    shown = verb if len(verb) <= 40 else f"{verb[:40]}..."
    raise InvalidArgsError(
        f"unknown verb `{shown}`",
        hint=f"Did you mean `{meant}`?" if meant else did_you_mean(shown, commands),
        reason="unknown_verb",
    )
