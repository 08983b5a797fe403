"""One row of the table of commands, which turns a verb's words into an action."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.text import did_you_mean
from pytest_mobsmoke.session.step import Step

# Gives an `Action`. A user's gives a function of a `VerbSession`, which the table wraps.
Plan: TypeAlias = Callable[[Step], Any]

# What people write after using agent-device's command line, or another tool.
_USUAL_MISTAKES = {
    "tap": "press",
    "long-press": "longpress",
    "launch": "open",
    "relaunch": "open APP --relaunch",
    "sleep": "wait",
    "assert": "is",
    "endif": "end",
    "import": "include",
}


@dataclass(frozen=True, slots=True)
class Flag:
    """An option of a verb."""

    name: str  # "--hold-ms", which a step holds under the key "hold_ms".
    kind: Literal["switch", "int", "number", "text"] = "switch"
    aliases: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    # What a value of the wrong kind does. Unset, it follows agent-device: after an "int" flag both
    # tokens stay positional, a value outside `choices` is dropped, and a bad "number" is refused.
    if_bad: Literal["keep", "drop", "refuse"] | None = None
    repeats: bool = False  # Whether it may be given several times; a step then holds a tuple.

    @property
    def key(self) -> str:
        """The flag's name in `Step.flags`."""
        return self.name.lstrip("-").replace("-", "_")


class Regrouped(NamedTuple):
    """A step's positionals, with the words of one selector or text joined."""

    args: list[str]
    ref_label: str | None = None


@dataclass(frozen=True, slots=True)
class Syntax:
    """How a verb's tokens become a step's flags and positionals."""

    flags: tuple[Flag, ...] = ()
    # Takes the tokens that are left once the flags are out. May raise `InvalidArgsError`.
    regroup: Callable[[list[str]], Regrouped] = Regrouped
    # Flags that agent-device leaves among a script's positionals, and so do we until the plan.
    late_flags: tuple[Flag, ...] = ()


@dataclass(frozen=True, slots=True)
class Command:
    """A verb."""

    name: str
    plan: Plan  # Checks the words, which needs no device, and returns what to do with them.
    usage: str = ""
    syntax: Syntax = field(default_factory=Syntax)
    needs_app: bool = True  # For a user's verb; ours declare this in their actions.
    summary: str = ""  # A sentence or two for the manual and for `--help`.
    supported: bool = True  # False for a verb of agent-device's that is skipped or refused.
    checks: bool = False  # Like `needs_app`.


Commands: TypeAlias = Mapping[str, Command]


def command(
    name: str,
    usage: str = "",
    *flags: Flag,
    regroup: Callable[[list[str]], Regrouped] = Regrouped,
    late_flags: tuple[Flag, ...] = (),
    needs_app: bool = True,
    checks: bool = False,
) -> Callable[[Plan], Command]:
    """Make a command of a function that checks a step and returns its action.

    The function's docstring is the command's summary.
    """

    def make(plan: Plan) -> Command:
        summary = " ".join((plan.__doc__ or "").split())
        syntax = Syntax(flags, regroup, late_flags)
        return Command(name, plan, usage or name, syntax, needs_app, summary, checks=checks)

    return make


def look_up(commands: Commands, verb: str) -> Command:
    """The verb's command. The error for an unknown one suggests another."""
    if verb in commands:
        return commands[verb]
    meant = _USUAL_MISTAKES.get(verb.lower())
    shown = re.sub(r"(?<=[=:]).+|(?<=.{40}).+", "...", verb[:50])  # A value may be a secret.
    raise InvalidArgsError(
        f"unknown verb `{shown}`",
        hint=f"Did you mean `{meant}`?" if meant else did_you_mean(shown, commands),
        reason="unknown_verb",
    )
