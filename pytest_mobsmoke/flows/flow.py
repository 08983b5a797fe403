"""A flow of either language, read and checked as far as can be done without a device."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.phrases import Phrase
from pytest_mobsmoke.core.records import Platform
from pytest_mobsmoke.core.secrets import Secrets
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.core.text import counted, printable
from pytest_mobsmoke.session.session import Session
from pytest_mobsmoke.session.step import Step


@dataclass(repr=False)
class Flow:
    """What every language has in common. Each subclasses it, and overrides the methods."""

    path: Path
    shown_path: str  # Relative to the project's folder, with forward slashes.
    steps: list[Step] = field(default_factory=list)  # Without the values of variables.
    faults: list[InvalidArgsError] = field(default_factory=list)
    warnings: list[InvalidArgsError] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # Every file that was read for it.
    platform: Platform | None = None
    skip_reason: str | None = None
    xfail_reason: str | None = None
    tags: list[str] = field(default_factory=list)
    fixtures: list[str] = field(default_factory=list)
    expects: list[str] = field(default_factory=list)
    timeout: float | None = None  # Seconds, for one attempt.
    retries: int = 0
    env: dict[str, str] = field(default_factory=dict)

    def bind(self, session: Session, variables: Mapping[str, str]) -> list[Step]:
        """The steps to run, given the variables from outside the file. Raises for any fault."""
        if self.faults:
            raise one_error(self.faults)
        return self.steps

    def check(self, settings: Settings) -> list[InvalidArgsError]:
        """The faults, with those that only the project's settings bring out."""
        return self.faults

    def add_secrets_to(self, secrets: Secrets) -> None:
        """Register the secret values that its files hold."""
        secrets.add_variables(self.env)

    def release(self) -> None:
        """Free what only a playing needs. `bind` makes it again."""

    def mentions(self, name: str) -> bool:
        """Whether a step may use the variable of this name."""
        return True


def shown_path(path: Path, root: Path) -> str:
    """The path as reports show it."""
    text, folder = str(path), f"{root}{os.sep}"
    if text.startswith(folder) and ".." not in text:  # The usual case, at a tenth of the cost.
        return text.removeprefix(folder).replace(os.sep, "/")
    try:
        return os.path.relpath(path, root).replace(os.sep, "/")
    except ValueError:  # On another Windows drive.
        return path.as_posix()


def one_error(
    faults: Sequence[InvalidArgsError], mask: Callable[[str], str] = str
) -> InvalidArgsError:
    """An error at the first fault's line. Its hint lists them all, if there are several."""
    first, *others = faults
    message, hint = first.message, first.hint
    if others:
        message = Phrase(message, f" (and {counted(len(others), 'more fault')})")
        hint = Phrase(describe_fault(first), *(Phrase("\n", describe_fault(f)) for f in others))
    message, hint = _changed(message, mask), _changed(hint, mask)
    error = InvalidArgsError(message, hint=hint, reason=first.reason)
    error.path, error.line, error.via = first.path, first.line, first.via
    return error


def describe_fault(fault: InvalidArgsError) -> str:
    """The fault on one line, with its place and the includes that lead there."""
    where = f"{fault.path}:{fault.line}" if fault.line else fault.path
    chain = f" (included from {', '.join(reversed(fault.via))})" if fault.via else ""
    said = Phrase(fault.message, " " if fault.message.endswith(".") else ". ", fault.hint)
    return Phrase(f"{where}: ", _changed(said if fault.hint else fault.message, _flat), chain)


def _changed(text: str, change: Callable[[str], str]) -> str:
    """The text with its plain parts changed, so that a skin can still spell its mentions."""
    if not isinstance(text, Phrase):
        return change(text)
    return Phrase(*(_changed(p, change) if isinstance(p, str) else p for p in text.parts))


def _flat(text: str) -> str:
    return printable(re.sub(r"\s+", " ", text))
