"""What a holder does for each kind of request, and the shape of its reply."""

from __future__ import annotations

import base64
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from pytest_mobsmoke.core.errors import AppFailedError, InvalidArgsError, MobError
from pytest_mobsmoke.core.plain import to_plain
from pytest_mobsmoke.holder.command_line import parse_job
from pytest_mobsmoke.holder.devices import require_same_device
from pytest_mobsmoke.holder.named_session import Destination, NamedSession
from pytest_mobsmoke.holder.wire import VERSION, forwarded_variables
from pytest_mobsmoke.script.step import Step
from pytest_mobsmoke.script.words import flags_from_keywords
from pytest_mobsmoke.session.command import Output
from pytest_mobsmoke.session.table import look_up

Request: TypeAlias = Mapping[str, Any]
Mask: TypeAlias = Callable[[str], str]


def perform(named: NamedSession, request: Request) -> Output:
    if request["version"] != VERSION:
        raise InvalidArgsError(
            "the session was started by another version of mobsmoke",
            hint=f"End it with `kill {os.getpid()}`, which saves its recording.",
        )
    os.chdir(request["cwd"])
    for name in forwarded_variables().keys() - request["env"].keys():
        if name.startswith("AD_VAR_"):
            del os.environ[name]
    # Leases and claims stay where they were taken.
    os.environ.update({k: v for k, v in request["env"].items() if not k.endswith("_DIR")})
    return _KINDS[request["kind"]](named, request)


def _command_line(named: NamedSession, request: Request) -> Output:
    # A session that was started for this command is kept only if the command wants it, and passes.
    named.ending = request["started"]
    require_same_device(named.station, request["settings"])
    named.recorder.name_secrets(
        {k.removeprefix("AD_VAR_"): v for k, v in request["env"].items() if k.startswith("AD_VAR_")}
    )
    job = parse_job(request["words"], named.station.toolkit)
    if not request["started"]:
        return job.run(named)
    if job.keeps_session and request["words"][0] == "replay":
        named.ending = False  # To go on from where it failed.
    output = job.run(named)
    named.ending = not job.keeps_session
    return output


def _step(named: NamedSession, request: Request) -> Output:
    session = named.session
    command = look_up(session.commands, request["verb"])
    flags = flags_from_keywords(request["flags"], command.syntax.flags)
    session.watcher.check_alive()
    if request["observation"] is not None:
        named.require_observation(request["observation"])
    timeline = session.observer.timeline
    output = named.run(Step(command.name, tuple(request["args"]), flags), record=request["record"])
    if session.observer.timeline is not timeline:
        with suppress(AppFailedError):  # The findings in the reply tell.
            session.watcher.checkpoint()
    return output


def _observe(named: NamedSession, request: Request) -> Output:
    with suppress(AppFailedError):
        named.session.watcher.check_alive()
    named.clear_failed_app()
    return named.observe()


def _screenshot(named: NamedSession, request: Request) -> Output:
    return Output(data=base64.b64encode(named.session.driver.screenshot()).decode())


def _save(named: NamedSession, request: Request) -> Output:
    return named.save(Destination(named.flow_path(request["path"]), request["force"]))


def _close(named: NamedSession, request: Request) -> Output:
    try:
        return named.close(Step("close"), named.destination, shutdown=request["shutdown"])
    except AppFailedError as failure:
        return Output(failure.hint, {"session": named.address.full_name})


_KINDS: dict[str, Callable[[NamedSession, Request], Output]] = {
    "command_line": _command_line,
    "step": _step,
    "observe": _observe,
    "screenshot": _screenshot,
    "save": _save,
    "close": _close,
}


def success(output: Output, mask: Mask = str) -> dict[str, Any]:
    data = to_plain(output.data, mask)
    return {"text": mask(output.text), "data": data, "findings": [], "notes": []}


def failure(error: Exception, mask: Mask, log: str) -> dict[str, Any]:
    if not isinstance(error, MobError):
        print(mask("".join(traceback.format_exception(error))), file=sys.stderr, flush=True)
        error = MobError(f"{type(error).__name__}: {error}", hint=f"The traceback is in {log}.")
    details: dict[str, Any] = {"reason": error.reason}
    if error.near:
        details["near"] = [mask(match.selector) for match in error.near]
    if error.path:
        details.update(path=error.path, line=error.line)
    fields = {"code": error.code, "message": mask(error.message), "hint": mask(error.hint)}
    return {"error": {**fields, "details": details}, "findings": [], "notes": []}
