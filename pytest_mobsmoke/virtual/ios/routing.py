"""WebDriverAgent's routes and errors."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

if TYPE_CHECKING:
    from pytest_mobsmoke.virtual.ios.agent import Agent

Function = TypeVar("Function", bound=Callable[..., Any])
Kind = TypeVar("Kind")
SessionRule = Literal["required", "optional", "none"]

_STATUSES = {
    400: ("invalid argument", "invalid element state", "invalid selector"),
    404: (
        *("invalid session id", "unknown command", "no such alert", "no such element"),
        "stale element reference",
    ),
}
_SESSION = re.compile(r"/session/([^/]+)(.*)")


class AgentError(Exception):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.status = next((code for code, names in _STATUSES.items() if name in names), 500)
        self.value = {"error": name, "message": message, "traceback": ""}


@dataclass(frozen=True, slots=True)
class Call:
    agent: Agent
    body: dict[str, Any] = field(default_factory=dict)
    # From the query, and from the `:name` parts of the path.
    parameters: dict[str, str] = field(default_factory=dict)

    def argument(self, name: str, kind: type[Kind], default: Kind | None = None) -> Kind:
        value = self.body.get(name, default)
        if not isinstance(value, kind):
            raise AgentError("invalid argument", f"'{name}' is missing, or of the wrong type")
        return value

    def number(self, name: str, default: float | None = None) -> float:
        value = self.body.get(name, default)
        if not (isinstance(value, int | float) and math.isfinite(value)):
            raise AgentError("invalid argument", f"'{name}' must be a number")
        return value


_ROUTES: list[tuple[re.Pattern[str], SessionRule, Callable[[Call], Any]]] = []


def route(line: str, session: SessionRule = "required") -> Callable[[Function], Function]:
    """Register a handler, plain or async, for a line such as `POST /element/:uuid/clear`."""

    def register(function: Function) -> Function:
        _ROUTES.append((re.compile(re.sub(r":(\w+)", r"(?P<\1>[^/]+)", line)), session, function))
        return function

    return register


def split_session(path: str) -> tuple[str | None, str]:
    match = _SESSION.fullmatch(path)
    return (match[1], match[2] or "/") if match else (None, path)


def find_route(line: str, *, in_session: bool) -> tuple[Callable[[Call], Any], dict[str, str]]:
    excluded = "none" if in_session else "required"
    for pattern, session, function in _ROUTES:
        if session != excluded and (match := pattern.fullmatch(line)):
            return function, match.groupdict()
    raise AgentError("unknown command", f"Unhandled endpoint: {line.partition(' ')[2]}")
