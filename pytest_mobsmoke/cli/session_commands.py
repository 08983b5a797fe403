"""The command line's half in a session's daemon: a command's words, to the job that they ask."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_mobsmoke.cli.output import spell
from pytest_mobsmoke.cli.peer_keys import with_peer_keys
from pytest_mobsmoke.cli.words import planned_step, split_words, with_script_path
from pytest_mobsmoke.core.errors import AppFailedError, InvalidArgsError, UnsupportedError
from pytest_mobsmoke.daemon.jobs import Job, Request
from pytest_mobsmoke.daemon.named_session import NamedSession
from pytest_mobsmoke.daemon.replaying import Replay, project_of
from pytest_mobsmoke.daemon.replies import Unmasked
from pytest_mobsmoke.daemon.same_device import require_no_lab_wanted, require_same_device
from pytest_mobsmoke.flows.ad.variables import escape
from pytest_mobsmoke.runner.toolkit import Toolkit
from pytest_mobsmoke.session.command import Command, Commands, Flag, look_up
from pytest_mobsmoke.session.commands import Snapshot
from pytest_mobsmoke.session.step import Output, Step

__all__ = ["help_for", "plan", "project", "spell"]

_ALIASES = {
    "tap": ["press"],
    "long-press": ["longpress"],
    "launch": ["open"],
    "relaunch": ["open", "--relaunch"],
}
_SAVING = "[--save-script [PATH]] [--force]"
_USAGE = {
    "open": f"open [APP|URL] [URL] [--relaunch] [--foreground] {_SAVING}",
    "close": f"close [APP] [--shutdown] {_SAVING}",
    "replay": "replay [-u] PATH... [-e KEY=VALUE]... [--from LINE] [--to LINE] [--keep-session]",
    "session": "session list | session save-script [PATH] [--force]",
}
_FORCE, _SAVE_SCRIPT = Flag("--force"), Flag("--save-script", "text")
_SETTLE = Flag("--settle")  # agent-device's. Here every command waits for the screen by itself.
_REPLAY_FLAGS = (
    Flag("--update", aliases=("-u",)),
    Flag("--env", "text", ("-e",), repeats=True),
    Flag("--from", "int"),
    Flag("--to", "int"),
    Flag("--keep-session"),
)
_REF_OF_SNAPSHOT = re.compile(r"@e[0-9]+~s([0-9]{1,9})")


def plan(request: Request, toolkit: Toolkit) -> Job:
    """The job of a command line."""
    first, *others = request["words"]
    verb, *words = _ALIASES.get(first, [str(first)]) + others
    job = _OWN[verb](words, toolkit) if verb in _OWN else _step(verb, words, toolkit)

    def run(named: NamedSession) -> Output:
        require_same_device(named.leased, request["settings"])
        if request.get("may_start"):
            require_no_lab_wanted(named.leased, request["settings"])
        output = job.run(named)
        return Output(output.text) if request.get("text_only") else output

    return replace(job, run=run)


def project(request: Request) -> Path | None:
    """The project of the flows that a command replays, if it is another than the current one."""
    verb, *words = request["words"]
    found = project_of(split_words(words, _REPLAY_FLAGS)[0]) if verb == "replay" else None
    return found if found and found != project_of([]) else None


def help_for(verb: str, commands: Commands) -> str:
    """The usage of a session's command, and what it does."""
    verb = _ALIASES.get(verb, [verb])[0]
    if verb in _USAGE:
        return _USAGE[verb]
    command = _command(verb, commands)
    return f"{command.usage}\n\n{command.summary}".strip()


def _command(verb: str, commands: Commands) -> Command:
    if not (command := look_up(commands, verb)).supported:
        raise UnsupportedError(
            f"`{verb}` is not a command of a session", hint="`mobsmoke --help` lists the commands."
        )
    return command


def _report_failure(named: NamedSession) -> None:
    """A command is not aimed at an app that has failed since the last one."""
    try:
        named.check_health()
    except AppFailedError as error:
        error.hint = "This command was not run. If the app has stopped, `open` it again."
        raise


def _step(verb: str, words: Sequence[str], toolkit: Toolkit) -> Job:
    step, _ = planned_step(_command(verb, toolkit.commands), words, _SETTLE)

    def run(named: NamedSession) -> Output:
        _report_failure(named)
        if any(f"${{{name}}}" in word for name in named.session.variables for word in words):
            named.run_lines(str(step))  # A flow's line, so that the recording has the variable.
            return Output()
        for ref in filter(None, map(_REF_OF_SNAPSHOT.fullmatch, words)):
            named.require_observation(int(ref[1]))
        return _run(named, step)

    return Job(run)


def _run(named: NamedSession, step: Step) -> Output:
    assert step.action
    before = named.observation
    output = with_peer_keys(step.action, named.run(step))
    if named.observation != before:
        output.data["observation"] = named.observation
    return output


def _include(words: Sequence[str], toolkit: Toolkit) -> Job:
    line = str(Step("include", tuple(map(escape, split_words(words, ())[0]))))

    def run(named: NamedSession) -> Output:
        _report_failure(named)
        named.run_lines(line)
        return Output()

    return Job(run)


def _open(words: Sequence[str], toolkit: Toolkit) -> Job:
    flags = _SAVE_SCRIPT, _FORCE, Flag("--foreground")
    step, own = planned_step(toolkit.commands["open"], with_script_path(words), *flags)

    def run(named: NamedSession) -> Output:
        destination = named.flow_file.destination
        if "save_script" in own:
            destination = named.flow_file.starting_now(own["save_script"], force="force" in own)
        _report_failure(named)
        output = named.run(step)
        named.flow_file.destination = destination
        data = {**named.describe(), **output.data, "appBundleId": output.data["app"]}
        if "foreground" not in own:
            return Output(output.text, data)
        seen = _run(named, Step.of(Snapshot(interactive=True)))
        return Output(f"{output.text}\n{seen.text}", {**data, "snapshot": seen.data})

    return Job(run)


def _close(words: Sequence[str], toolkit: Toolkit) -> Job:
    flags = _SAVE_SCRIPT, _FORCE, Flag("--shutdown")
    step, own = planned_step(toolkit.commands["close"], with_script_path(words), *flags)

    def run(named: NamedSession) -> Output:
        destination = None
        if named.flow_file.destination or "save_script" in own:
            destination = named.flow_file.so_far(own.get("save_script", ""), force="force" in own)
        assert step.action
        return named.close(step.action.named_app, destination, shutdown="shutdown" in own)

    return Job(run)


def _session(words: Sequence[str], toolkit: Toolkit) -> Job:
    positionals, own = split_words(words, [_FORCE])
    if positionals == ["screen"]:
        return Job(_screen)
    if positionals[:1] != ["save-script"] or len(positionals) > 2:
        raise InvalidArgsError("unknown `session` command", hint=f"Usage: {_USAGE['session']}")

    def run(named: NamedSession) -> Output:
        flow_file = named.flow_file
        return flow_file.save(flow_file.so_far("".join(positionals[1:]), force="force" in own))

    return Job(run)


def _screen(named: NamedSession) -> Output:
    """For `mobsmoke inspect`. It leaves the refs of the last snapshot as they are."""
    screen = named.session.observer.settle()
    picture = Unmasked(base64.b64encode(named.session.driver.screenshot()).decode())
    return Output(data={"app": screen.app, "source": screen.source, "screenshot": picture})


def _replay(words: Sequence[str], toolkit: Toolkit) -> Job:
    paths, own = split_words(words, _REPLAY_FLAGS)
    if not paths:
        raise InvalidArgsError("`replay` needs a flow", hint=f"Usage: {_USAGE['replay']}")
    first, last = own.get("from", 1), own.get("to")
    if first < 1 or (last is not None and last < first):
        raise InvalidArgsError("--from and --to are line numbers, and --to is not the lower")
    lines = (first, last) if {"from", "to"} & {*own} else None
    replay = Replay(paths, own.get("env", ()), toolkit, "update" in own, record=True, lines=lines)

    def run(named: NamedSession) -> Output:
        _report_failure(named)
        return replay.run(named)

    # A part of a flow is run in order to go on from where it ends.
    keeps = "keep_session" in own or lines
    return Job(run, replay.platform, "always" if keeps else "never", replay.without_a_device)


_OWN: dict[str, Callable[[Sequence[str], Toolkit], Job]] = {
    "open": _open,
    "close": _close,
    "include": _include,
    "replay": _replay,
    "session": _session,
}
