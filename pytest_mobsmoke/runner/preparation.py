"""What is done before every attempt: `--mob-reset` and `--mob-before`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.replay.flow import Flow, load_flow
from pytest_mobsmoke.replay.player import play
from pytest_mobsmoke.script.step import Step
from pytest_mobsmoke.session import launching
from pytest_mobsmoke.session.session import Session


def prepare_app(
    session: Session, variables: Callable[[Flow], Mapping[str, str]], steps: Sequence[Step]
) -> None:
    """`steps` are the flow's, which may name the app when `--mob-app` does not."""
    settings = session.settings
    if settings.reset != "none":
        if app := settings.app_for(session.driver.device.platform) or _first_app(steps):
            if settings.reset == "data":
                session.run(Step("settings", ("clear-app-state", app)))
            session.run(Step("open", (app,), {"relaunch": True}))
        else:
            _reset_at_first_open(session)
    if settings.before:
        fragment = load_flow(settings.before, session.commands, root=settings.root)
        play(fragment, session, variables(fragment))


def _first_app(steps: Sequence[Step]) -> str | None:
    for step in steps:
        if step.verb == "open" and step.args and ":" not in step.args[0]:
            return step.args[0]
    if steps:
        raise _unknown_app()
    return None


def _reset_at_first_open(session: Session) -> None:
    def require_reset() -> None:
        if session.pending_reset:
            raise _unknown_app()

    reset = launching.clear_data if session.settings.reset == "data" else launching.stop
    session.pending_reset = partial(reset, session)
    session.cleanups.append(require_reset)


def _unknown_app() -> InvalidArgsError:
    return InvalidArgsError(
        "--mob-reset does not know which app to reset", hint="Name it with --mob-app."
    )
