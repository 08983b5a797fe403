"""Steps that were run by hand, to a flow."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_mobsmoke.core.configuration import VARIABLE_NAME
from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.flows.ad.tokens import split_line
from pytest_mobsmoke.flows.authoring.forms import lasting_form, needs_platform
from pytest_mobsmoke.flows.authoring.secret_names import SecretNames
from pytest_mobsmoke.session.action import Late, words_for
from pytest_mobsmoke.session.commands import Open, PressKey
from pytest_mobsmoke.session.session import Session
from pytest_mobsmoke.session.step import Action, Output, Quoted, Step, token, walk
from pytest_mobsmoke.session.targets import Ref

_HOME_SCREEN = re.compile("launcher|springboard", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Recording:
    """A recording is the text of a flow."""

    text: str
    steps: int
    variables: list[str]  # To be set when it is replayed.


@dataclass(frozen=True, slots=True)
class _Entry:
    content: Step | str  # Text is lines of a flow, which are kept as they were written.
    actions: Sequence[Action]
    app: str | None  # The one that it was aimed at.
    checked: bool = False  # Whether a check in it ran, and passed.
    folder: Path = field(default_factory=Path.cwd)  # Where the lines' includes are found from.


class Recorder:
    """A recorder keeps the steps that pass. Each has a number, which dropping others leaves."""

    def __init__(self, session: Session) -> None:
        self.count = 0  # The number of the last step that was recorded.
        self._session = session
        self._entries: dict[int, _Entry] = {}
        self._secrets = SecretNames()

    def name_secrets(self, variables: Mapping[str, str]) -> None:
        """Have a recording use those of these variables that are secret, in place of the values."""
        secrets = self._session.secrets
        secrets.add_variables(variables)
        for name, value in variables.items():
            if value in secrets.values and secrets.is_secret(name):
                self._secrets.add(value, name)

    def secret_variables(self) -> dict[str, str]:
        """What a recording's variables stand for."""
        return self._secrets.variables()

    def run(self, step: Step, run: Callable[[Step], Output] | None = None) -> Output:
        """Run a step that is no block, by `run` or the session, and keep it if it passes."""
        session, app, action = self._session, self._session.app, self._session.plan(step).action
        assert action
        checks = session.checks_passed
        if name := step.flags.get("record_as"):
            _check_name(name)
            session.secrets.add(action.entered)
            self._secrets.add(action.entered, name)
        try:
            output = (run or session.run)(step)
        finally:
            if isinstance(action, Late) and session.step and session.step.action:
                action = session.step.action
                step = Step.of(action, optional=step.optional)
            self._name_passwords([action])
        if not action.only_looks and (kept := lasting_form(session, step, action)):
            action = kept.action or action
            aimed_at = session.app if isinstance(action, Open) else app or session.app
            self._add(_Entry(kept, [action], aimed_at, session.checks_passed > checks))
        return output

    def run_lines(self, text: str, steps: Sequence[Step]) -> None:
        """Run the steps of some lines of a flow, and keep the lines of each one that passes."""
        lines = text.split("\n")
        for word in (word for line in lines for word in _words(line)):
            name, _, value = word.partition("=")
            if VARIABLE_NAME.fullmatch(name) and "${" not in value:
                self.name_secrets({name: value})
        starts = [(step.line or 1) - 1 for step in steps]
        for step, start, end in zip(steps, starts, [*starts[1:], None], strict=False):
            if step.action and (step.action.only_looks or _has_ref(step.action)):
                self.run(step)
            else:
                self._run_as_written(step, "\n".join(lines[start:end]).strip())

    def _run_as_written(self, step: Step, text: str) -> None:
        session, checks = self._session, self._session.checks_passed
        leaves = [each.action for each in walk([step]) if each.action and not each.children]
        try:
            session.run(step)
        finally:
            self._name_passwords(leaves)
        self._add(_Entry(text, leaves, session.app, session.checks_passed > checks))

    def listing(self, after: int = 0) -> list[str]:
        """The steps after this number, each as `NUMBER: LINE`."""
        numbers = (n for n in range(after + 1, self.count + 1) if n in self._entries)
        return [f"{n}: {self._written(self._entries[n], {}, Path.cwd())}" for n in numbers]

    def drop(self, numbers: Collection[int] | None = None) -> None:
        """Forget these steps, or else all."""
        if unknown := sorted({*(numbers or ())} - self._entries.keys()):
            raise InvalidArgsError(f"there is no step {unknown[0]}")
        for number in {*self._entries} if numbers is None else {*numbers}:
            del self._entries[number]

    def has_checked(self) -> bool:
        """Whether a check of these steps has run. One that was skipped proves nothing."""
        return any(entry.checked for entry in self._entries.values())

    def actions(self, after: int = 0) -> list[Action]:
        """What the steps after this number do."""
        return [action for entry in self._after(after) for action in entry.actions]

    def recording(self, folder: Path, after: int = 0, *, afresh: bool = False) -> Recording:
        """A flow for this folder, of the steps after this number. `afresh` restarts the app."""
        if not (entries := self._after(after)):
            raise InvalidArgsError("no step has been recorded yet", reason="nothing_recorded")
        entries = _with_opening(entries, afresh=afresh)
        used: dict[str, None] = {}
        lines = [self._written(entry, used, folder) for entry in entries]
        # In agent-device any `close` ends the session, and a second one fails.
        if not any(each.stops_app and not each.opens_app for each in entries[-1].actions[-1:]):
            lines.append("close")
        if any(map(needs_platform, self.actions(after))):
            lines.insert(0, f"context platform={self._session.driver.device.platform}")
        if used:
            lines.insert(0, f"# Set {', '.join(f'AD_VAR_{name}' for name in used)} to run this.")
        return Recording("".join(f"{line}\n" for line in lines), len(entries), list(used))

    def _add(self, entry: _Entry) -> None:
        self.count += 1
        self._entries[self.count] = entry

    def _after(self, number: int) -> list[_Entry]:
        return [entry for own, entry in self._entries.items() if own > number]

    def _name_passwords(self, actions: Sequence[Action]) -> None:
        resolved = self._session.resolved
        is_hidden = resolved and any(node.password for node in resolved.nodes)
        for text in (text for action in actions for text in _entered_texts(action)):
            # The session also masks a text that merely holds a secret, such as an email address.
            holds_one = any(secret in text for secret in self.secret_variables().values())
            if text in self._session.secrets.values and (is_hidden or not holds_one):
                self._secrets.add(text, "PASSWORD")

    def _written(self, entry: _Entry, used: dict[str, None], folder: Path) -> str:
        step = entry.content
        if isinstance(step, str):
            lines = (_moved(line, entry.folder, folder) for line in step.split("\n"))
            return "\n".join(self._secrets.in_line(line, used) for line in lines)
        (action,) = entry.actions
        texts = (*_entered_texts(action), getattr(action, "text", None))

        def written(word: str) -> str:
            hidden = self._secrets.in_word(word, used, is_text=word in texts)
            return Quoted(hidden) if isinstance(word, Quoted) else hidden

        def flag(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(flag, value))
            (word,) = [value] if isinstance(value, str) else words_for(value)
            return written(word) if isinstance(value, str) or word in texts else value

        flags = {key: flag(value) for key, value in step.flags.items() if key != "record_as"}
        return str(replace(step, args=tuple(map(written, step.args)), flags=flags))


def _entered_texts(action: Action) -> list[str]:
    """The whole text and its lines, since a user's verb has a line for each argument."""
    return list(dict.fromkeys([action.entered, *action.entered.splitlines()]))


def _with_opening(entries: list[_Entry], *, afresh: bool) -> list[_Entry]:
    """The entries, with the app opened before the first that needs it."""
    for position, entry in enumerate(entries):
        first = next((a for a in entry.actions if a.needs_app or isinstance(a, Open)), None)
        if first is None:
            continue
        if not entry.app or (isinstance(first, Open) and (first.relaunch or not afresh)):
            break
        opening: list[Action] = [Open(entry.app, relaunch=afresh)]
        rest = entries[position:]
        if _HOME_SCREEN.search(entry.app):
            opening = [Open(), PressKey("home")]
        elif isinstance(first, Open) and isinstance(entry.content, Step):
            opening, rest = [replace(first, app=entry.app, relaunch=True)], rest[1:]
        added = (_Entry(Step.of(action), [action], entry.app) for action in opening)
        return [*entries[:position], *added, *rest]
    return entries


def _words(line: str) -> list[str]:
    """A comment need not close its quotes."""
    with suppress(InvalidArgsError):
        return split_line(line)
    return line.split()


def _has_ref(action: Action) -> bool:
    return any(isinstance(target, Ref) for target in action.targets)


def _moved(line: str, source: Path, goal: Path) -> str:
    """A line that was written for one folder, with its include found from another."""
    words = split_line(line) if line.lstrip().startswith("include") else []
    if words[:1] != ["include"]:
        return line
    words[1] = Path(os.path.relpath(source / words[1], goal)).as_posix()
    return line[: line.index("include")] + " ".join(map(token, words))


def _check_name(name: str) -> None:
    if not VARIABLE_NAME.fullmatch(name):
        raise InvalidArgsError(
            "--record-as takes a variable's name",
            hint="Use capitals, digits and underscores, and do not start with AD_.",
        )
