"""The verbs that users add, and the part of a session that they are given."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from dataclasses import dataclass, replace

from pytest_mobsmoke.core.errors import InvalidArgsError, StepError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.driver import Driver
from pytest_mobsmoke.flows.ad.loader import run_fragment
from pytest_mobsmoke.flows.ad.words import OPTIONAL, flags_from_keywords
from pytest_mobsmoke.screen.tree import Screen
from pytest_mobsmoke.session.action import Use, Words, words_for
from pytest_mobsmoke.session.command import Command, Flag, look_up
from pytest_mobsmoke.session.session import Session
from pytest_mobsmoke.session.step import Action, Output, Step


class VerbSession:
    """What the action of a user's verb can do."""

    def __init__(self, session: Session) -> None:
        self._session, self._step = session, session.step

    @property
    def app(self) -> str | None:
        """The id of the app that steps are aimed at."""
        return self._session.app

    @property
    def device(self) -> Device:
        """The device, with its `platform`, `name` and `id`."""
        return self._session.driver.device

    @property
    def driver(self) -> Driver:
        """The device's driver. Send input with `run`, so that waits and health know of it."""
        return self._session.driver

    @property
    def settings(self) -> Settings:
        """The run's settings."""
        return self._session.settings

    def run(self, step: Step) -> Output:
        """Run a step. Its arguments are taken as they are, so `${NAME}` means nothing in them."""
        if isinstance(step.args, str):
            raise InvalidArgsError(
                f"the arguments of `{step.verb}` are one string, and must be a tuple",
                hint='Write Step("type", ("hello",)), with the comma.',
            )
        syntax = look_up(self._session.commands, step.verb).syntax
        given = {Flag(name).key: value for name, value in step.flags.items()}
        flags = flags_from_keywords(given, (*syntax.flags, *syntax.late_flags, OPTIONAL))
        args = tuple(word if isinstance(word, str) else str(word) for word in step.args)
        return self._session.run(replace(step, args=args, flags=flags))

    def run_flow(self, path: str | os.PathLike[str], /, **variables: object) -> None:
        """Run a fragment, as `include` does. The path starts from the project's folder."""
        arguments = {name: str(value) for name, value in variables.items()}
        run_fragment(self._session, self.settings.root / path, arguments, self._step)

    def observe(self) -> Screen:
        """The screen, once it has come to rest."""
        return self._session.observer.settle(exact=True)

    def note(self, text: str) -> None:
        """Add a line to the test's report."""
        self._session.note(text)


@dataclass
class UserAction(Action):
    """A user's action calls the function that their verb returned."""

    act: Callable[[VerbSession], object]
    command: Command
    written: Step

    @property
    def needs_app(self) -> bool:
        """Whether its command asks for the app to be open."""
        return self.command.needs_app

    @property
    def checks(self) -> bool:
        """Whether its command is declared to be a check."""
        return self.command.checks

    @property
    def use(self) -> Use:
        """For all we know, it types its arguments."""
        return "fill"

    @property
    def entered(self) -> str:
        """Its arguments and its flags' values, a line each, so that each is masked by itself."""
        values = (value for value in self.written.flags.values() if not isinstance(value, bool))
        return "\n".join((*self.written.args, *words_for(*values)))

    def words(self) -> Words:
        """Its line, as it was given."""
        return [self.written.verb, *self.written.args], dict(self.written.flags)

    def run(self, session: Session) -> Output | None:
        """Call the function. An `Output` that it returns counts, and so does a check's False."""
        result = self.act(VerbSession(session))
        if isinstance(result, Coroutine):
            result.close()  # Or Python would warn that it was never awaited.
        if isinstance(result, Coroutine | Iterator | AsyncIterator):
            raise InvalidArgsError(
                f"the action of the verb `{self.command.name}` ran none of its steps",
                hint="Make it a plain function, with no `async` and no `yield`.",
            )
        if result is False and self.checks:
            raise StepError(f"the check `{self.command.name}` returned False")
        return result if isinstance(result, Output) else None


def adopt(command: Command) -> Command:
    """A user's command, made to give an action as ours do."""

    def plan(step: Step) -> Action:
        act = command.plan(step)
        if not callable(act):
            raise InvalidArgsError(
                f"the function of the verb `{command.name}` returned no action",
                hint="Return a function that takes the session.",
            )
        return UserAction(act, command, step)

    return replace(command, plan=plan)
