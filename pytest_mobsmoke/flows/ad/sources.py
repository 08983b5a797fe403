"""The files of one flow, each read once."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.secrets import Secrets
from pytest_mobsmoke.flows.ad.blocks import Line, nest
from pytest_mobsmoke.flows.ad.files import read_script
from pytest_mobsmoke.flows.ad.header import PHONES
from pytest_mobsmoke.flows.ad.hiding import assignment
from pytest_mobsmoke.flows.ad.parser import Script, parse_script
from pytest_mobsmoke.flows.ad.variables import defaults, sole_name
from pytest_mobsmoke.flows.flow import shown_path
from pytest_mobsmoke.flows.spelling import closest, nearest
from pytest_mobsmoke.session.command import Commands
from pytest_mobsmoke.session.step import Step


class Source:
    """One `.ad` file, split into lines and blocks."""

    def __init__(self, path: Path, commands: Commands, root: Path, text: str) -> None:
        self.path, self.shown_path = path, shown_path(path, root)
        self.text, self.commands = text, commands
        self.script: Script = parse_script(text, commands, self.shown_path)
        faults = self.script.faults
        if "\n" not in text and "\r" in text.strip():
            # It would be read as one line, and as no step at all if that began with a comment.
            self._add_fault(
                "the lines end with a lone CR", "Save it with LF or CRLF line endings.", 1
            )
        self.bad_lines = {fault.line for fault in faults}
        self.lines: list[Line] = nest(self.script.steps, faults.append)
        self.platform = self._platform()
        lines = text.split("\n") if faults else []
        unknown = [step.text for step in self.script.steps if step.verb not in commands]
        self._unread = {
            *(lines[number - 1].strip() for number in self.bad_lines if number),
            *unknown,
        }

    def is_same_file(self, other: Source) -> bool:
        """Whether both are one file, under whatever names."""
        real = os.path.realpath
        return self.text == other.text and real(self.path) == real(other.path)

    def require_platform(self, platform: str | None) -> None:
        """Refuse to run a fragment for one platform on another."""
        if platform and self.platform not in (None, platform):
            raise InvalidArgsError(
                f"{self.shown_path} is for {self.platform} only",
                hint=f"Include it inside `if platform {self.platform}`.",
            )

    @cached_property
    def assigned(self) -> list[tuple[str, str]]:
        """Each value that the file gives a variable, also on lines that cannot run."""
        pairs = [*self.script.header.env.items(), *filter(None, map(assignment, self._unread))]
        for step in self.script.steps:
            pairs += (*defaults(step), *_arguments(step))
        return pairs

    @cached_property
    def entered(self) -> list[tuple[str, str]]:
        """What the file calls each field, with the text for it."""
        return list(_entries(self.script.steps, self._unread))

    def _platform(self) -> str | None:
        by_name = PHONES.get(os.path.splitext(self.path.stem)[1][1:].lower())  # noqa: PTH122
        written: str | None = self.script.header.context.get("platform")
        by_header = written and PHONES.get(written, written)
        if by_name and by_header and by_name != by_header:
            message = f"the file's name says {by_name}, but its header says {written}"
            self._add_fault(message, "Change one of them.", None)
        return by_header or by_name

    def _add_fault(self, message: str, hint: str, line: int | None) -> None:
        fault = InvalidArgsError(message, hint=hint, path=self.shown_path, line=line)
        self.script.faults.append(fault)


_shared: WeakValueDictionary[tuple[Path, Path], Source] = WeakValueDictionary()


@dataclass(repr=False)
class Sources:
    """A flow and its fragments. It runs as it was read, whatever happens to the files."""

    commands: Commands
    root: Path
    _read: dict[Path, Source] = field(default_factory=dict)
    _set_aside: dict[Path, str] = field(default_factory=dict)

    @property
    def read(self) -> dict[Path, Source]:
        """Each file that has been read, by its path."""
        while self._set_aside:
            path, text = self._set_aside.popitem()
            self._read[path] = Source(path, self.commands, self.root, text)
        return self._read

    def set_aside(self, path: Path) -> None:
        """Keep only the text of a file, which is parsed again when it is next needed."""
        if source := self._read.pop(path, None):
            self._set_aside[path] = source.text

    def file(self, path: Path, text: str | None = None) -> Source:
        """The file at this path, which is not read if its `text` is given."""
        if path not in self.read:
            text = read_script(path) if text is None else text
            self.read[path] = Source(path, self.commands, self.root, text)
        return self.read[path]

    def fragment(self, path: Path) -> Source:
        """As `file`, with an error that is fit for the line that names the file."""
        try:
            if path not in self.read:
                self.read[path] = _shared_source(path, self.commands, self.root)
            return self.read[path]
        except InvalidArgsError as error:
            shown = shown_path(path, self.root)
            where = f"{shown}:{error.line}" if error.line else shown
            hint = error.hint if os.path.exists(path) else _find_meant(path)  # noqa: PTH110
            raise InvalidArgsError(f"cannot include {where}: {error.message}", hint=hint) from None

    def add_secrets_to(self, secrets: Secrets) -> None:
        """Register the secret values that the files hold."""
        values: dict[str | None, list[str]] = {}
        for name, value in (pair for source in self.read.values() for pair in source.assigned):
            secrets.add_variables({name: value})
            values.setdefault(name, []).append(value)
        for target, text in (pair for source in self.read.values() for pair in source.entered):
            for each in values.get(sole_name(text), ()) if "${" in text else [text]:
                secrets.add_for_field(target, each)


def _shared_source(path: Path, commands: Commands, root: Path) -> Source:
    """A thousand flows may include one fragment. It is read for each, and parsed once."""
    text, source = read_script(path), _shared.get((path, root))
    if not (source and source.text == text and source.commands is commands):
        source = _shared[path, root] = Source(path, commands, root, text)
    return source


def _find_meant(path: Path) -> str:
    try:
        names = [each.name for each in path.parent.glob("*.ad")]
    except OSError:
        names = []
    return nearest(path.name, names) or "The path starts from the including file."


def _arguments(step: Step) -> list[tuple[str, str]]:
    pairs = (word.partition("=") for word in step.args[1:] if step.verb == "include")
    return [(name, value) for name, _, value in pairs if "${" not in value]


def _entries(steps: list[Step], unread: set[str]) -> Iterator[tuple[str, str]]:
    """What the flow calls a field, with its text. A line may have faults, so words must do."""
    touched = ""
    for step in steps:
        verb, args = step.verb, step.args
        actions = [at for at, word in enumerate(args) if at and word in ("fill", "type")]
        if step.text in unread and closest(verb, ["fill"]):
            verb = "fill"
        if verb == "type":
            yield touched, " ".join(args)
        elif verb == "find" and actions:
            yield (touched := args[actions[0] - 1]), " ".join(args[actions[0] + 1 :])
        elif verb == "fill" and len(args) > 1:
            yield (touched := _field_names(step, args[:1])), args[-1]
        elif verb in ("press", "click", "focus", "find"):
            touched = _field_names(step, args)


def _field_names(step: Step, words: tuple[str, ...]) -> str:
    recorded = [each.get(key, "") for each in step.identities for key in ("id", "label")]
    return " ".join((*words, step.ref_label or "", *recorded))
