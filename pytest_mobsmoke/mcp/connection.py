"""One client's state, and one tool call from its arguments to its result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_mobsmoke.core.errors import AppFailedError, InvalidArgsError, MobError
from pytest_mobsmoke.core.text import did_you_mean
from pytest_mobsmoke.mcp.binding import Binding
from pytest_mobsmoke.mcp.device_session import DeviceSession
from pytest_mobsmoke.mcp.observation import Observation
from pytest_mobsmoke.mcp.refusals import RefusalError, describe_error, for_agents
from pytest_mobsmoke.mcp.tool import Fields, Targeted, Tool

_ALWAYS_ON = ("setToolEnabled",)
_LONGEST_TRACE = 4000


class Gate:
    """Which tools are on, for this connection alone."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.off = frozenset(name for name, t in self.tools.items() if t.kind == "destructive")

    def require_known(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.tools:
                hint = did_you_mean(name[:100], self.tools) or "mobsmoke:tools lists them."
                raise RefusalError("unknown_tool", f"there is no tool {name[:100]!r}", hint=hint)

    def require_on(self, name: str) -> Tool:
        self.require_known([name])
        if name in self.off:
            raise RefusalError("tool_disabled", f"{name} is off", hint="Use setToolEnabled.")
        return self.tools[name]

    def switch(self, names: Sequence[str], *, on: bool) -> None:
        self.require_known(names)
        self.off = self.off.difference(names) if on else self.off.union(names) - {*_ALWAYS_ON}

    def describe(self) -> Fields:
        return {
            "enabledTools": sorted(self.tools.keys() - self.off),
            "gatedTools": sorted(self.off),
        }


@dataclass(eq=False)
class Connection:
    binding: Binding
    gate: Gate
    latest: Fields | None = None  # The last observation that a result carried.


@dataclass(eq=False)
class Call:
    connection: Connection
    fields: Fields = field(default_factory=dict)  # These reach the result even after an error.
    screenshot: bytes = b""
    cancelled: bool = False
    _session: DeviceSession | None = None
    _error: MobError | None = None

    @property
    def session(self) -> DeviceSession:
        assert self._session, "only a tool with Targeted arguments has a session"
        return self._session

    def perform(self, name: str, given: Mapping[str, Any]) -> None:
        """Blocks until the device has answered."""
        try:
            tool = self.connection.gate.require_on(name)
            arguments = tool.parse(given)
            if not isinstance(arguments, Targeted):
                self.fields.update(tool.handler(self, arguments) or {})
                return
            session = self.connection.binding.resolve(arguments.session_uuid, arguments.device_id)
            if arguments.platform not in (None, session.platform):
                raise InvalidArgsError(f"the session is on {session.platform}")
            self._session = session
            with session.turn:
                if self.cancelled:
                    return
                self.fields.update(tool.handler(self, arguments) or {})
                if tool.kind == "action" and not self.cancelled:
                    self._show_screen()
        except MobError as error:
            self._error = error

    def result(self) -> Fields:
        news = self._take_news() if self._session else {}
        failures = [each for each in news.get("findings", ()) if each["severity"] == "failure"]
        error = self._error
        if failures:  # A crash explains more than any miss that it led to.
            message = "; ".join(finding["message"] for finding in failures)
            error = AppFailedError(message, hint="See findings. Use launchApp to go on.")
        problem = {"error": describe_error(error)} if error else {}
        return {"success": error is None, **problem, **self.fields, **news}

    def must_stop(self) -> bool:
        """For a tool that takes several steps: the client has given up, or the app has failed."""
        return self.cancelled or self.session.has_failed()

    def show(self, seen: Observation) -> Fields:
        summary = seen.summary()
        if not self.cancelled:
            self.session.latest = seen
            self.connection.latest = {"sessionUuid": self.session.uuid, **summary}
        return summary

    def _show_screen(self) -> None:
        try:
            self.fields["observation"] = self.show(self.session.observe())
        except MobError as error:
            # The action was done, and an error would invite the agent to do it again.
            self.fields["observationError"] = describe_error(error)

    def _take_news(self) -> Fields:
        session = self.session
        findings, session.findings = session.findings, []
        notes, session.notes = session.notes, []
        notes = list(filter(None, map(for_agents, notes)))
        return {"findings": list(map(_brief, findings)), **({"notes": notes} if notes else {})}


def _brief(finding: Fields) -> Fields:
    brief = {**finding, "trace": finding["trace"][:_LONGEST_TRACE]}
    return {
        key: brief[key] for key in ("severity", "kind", "message", "app", "trace") if brief[key]
    }
