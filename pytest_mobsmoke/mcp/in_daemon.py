"""The MCP server's half in a session's daemon: it runs the tools that act on a device."""

from __future__ import annotations

from contextlib import suppress

from pytest_mobsmoke.core.errors import AppFailedError, DeviceLostError, MobError
from pytest_mobsmoke.daemon.jobs import Job, Request
from pytest_mobsmoke.daemon.named_session import NamedSession
from pytest_mobsmoke.mcp.call import Call
from pytest_mobsmoke.mcp.refusals import spell
from pytest_mobsmoke.mcp.tool import Fields
from pytest_mobsmoke.mcp.tools import TOOLS
from pytest_mobsmoke.runner.toolkit import Toolkit
from pytest_mobsmoke.session.step import Output

__all__ = ["plan", "project", "spell"]


def project(request: Request) -> None:
    """A server's sessions are for the project in which it was started."""


def plan(request: Request, toolkit: Toolkit) -> Job:
    """The job of a tool call. A request that names no tool only asks for a session."""
    fields: Fields = {}

    def run(named: NamedSession) -> Output:
        tool, call = TOOLS[request["tool"]], Call(named, fields, request["seen"], request["off"])
        recorded = named.recorder.count
        named.session.listen(before_erasing=call.require_may_erase)
        try:
            with suppress(AppFailedError):  # The reply's findings tell, beside the screen.
                fields.update(tool.handler(call, tool.parse(request["arguments"])) or {})
        finally:
            named.session.listen(before_erasing=lambda what: None)  # Other clients may come.
            if added := named.recorder.listing(after=recorded):
                fields["recorded"] = added
        if tool.kind == "action":
            _show_screen(call)
        return Output()

    return Job(run, data=fields)


def _show_screen(call: Call) -> None:
    try:
        call.fields["observation"] = call.observe()
    except DeviceLostError:
        raise
    except MobError as error:
        # The action was done, and an error would invite the agent to do it again.
        call.fields["observationError"] = {"code": error.code.lower(), "message": error.message}
