"""One run of WebDriverAgent: its single thread, its single session, and its view of the apps."""

from __future__ import annotations

import asyncio
import inspect
import json
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from pytest_mobsmoke.virtual.ios.elements import Element, snapshot
from pytest_mobsmoke.virtual.ios.routing import AgentError, Call, find_route, split_session
from pytest_mobsmoke.virtual.model.process import Process
from pytest_mobsmoke.virtual.model.widgets import Rect
from pytest_mobsmoke.virtual.wire.http import Request, Response, serve_http
from pytest_mobsmoke.virtual.wire.link import Link

if TYPE_CHECKING:
    from pytest_mobsmoke.virtual.ios.device import IosDevice

DEFAULT_SETTINGS = {
    "waitForIdleTimeout": 10,
    "animationCoolOffTimeout": 2,
    "snapshotMaxDepth": 50,
    "respectSystemAlerts": False,
    "maxTypingFrequency": 60,
}
_DEEPEST_SNAPSHOT = 62
_FRAME_SECONDS = 1 / 60
_LOGGED_BYTES = 2000


@dataclass
class Session:
    # The app under test, when the session was opened with a bundle id.
    bundle: str = ""
    terminates_app: bool = True
    expects_app: bool = True
    id: str = field(default_factory=lambda: str(uuid.uuid4()).upper())


class Agent:
    def __init__(self, device: IosDevice) -> None:
        self.device = device
        self.phone = device.phone
        self.pid = next(device.phone.pids)
        self.session: Session | None = None
        self.settings: dict[str, Any] = dict(DEFAULT_SETTINGS)
        # Cleared while the agent itself hangs.
        self.working = asyncio.Event()
        self.working.set()
        self._main_thread = asyncio.Lock()

    async def serve(self, link: Link) -> None:
        self.device.traffic.counts["connections"] += 1
        await serve_http(link, self._answer)

    async def _answer(self, request: Request) -> Response:
        session_id, target = split_session(request.path)
        text = request.body[:_LOGGED_BYTES].decode(errors="replace")
        line = f"{request.method} {target} {text}".rstrip()
        await self.device.traffic.receive(request.link, "wda", line)
        async with self._main_thread:
            await self.working.wait()
            try:
                value, status = await self._run(request, session_id, target), 200
            except AgentError as error:
                value, status = error.value, error.status
        if isinstance(value, Response):
            return value
        reply = {"value": value, "sessionId": self.session and self.session.id}
        return Response.of_json(reply, status)

    async def _run(self, request: Request, session_id: str | None, target: str) -> Any:
        path, _, query = target.partition("?")
        handler, parts = find_route(f"{request.method} {path}", in_session=bool(session_id))
        if session_id and not (self.session and self.session.id == session_id):
            raise AgentError("invalid session id", "Session does not exist")
        result = handler(Call(self, _arguments(request.body), dict(parse_qsl(query)) | parts))
        return await result if inspect.isawaitable(result) else result

    def open_session(self, session: Session) -> None:
        self.end_session()
        self.session, self.settings = session, dict(DEFAULT_SETTINGS)

    def end_session(self) -> None:
        session, self.session = self.session, None
        if session and session.terminates_app:
            self.phone.stop(session.bundle)

    @property
    def app_in_front(self) -> Process:
        """SpringBoard, when no app is."""
        return self.phone.springboard if self.phone.locked else self.phone.front

    @property
    def active_app(self) -> Process:
        """The app that requests are about. SpringBoard owns the system's alerts."""
        front, session = self.app_in_front, self.session
        if session and session.bundle:
            if front.app.package == session.bundle and not self.settings["respectSystemAlerts"]:
                return front
            if session.expects_app and session.bundle not in self.phone.processes:
                raise AgentError(
                    "invalid element state",
                    f"The application under test with bundle id '{session.bundle}' "
                    "is not running, possibly crashed",
                )
        asking = front.dialog and front.dialog.kind == "permission"
        return self.phone.springboard if asking else front

    async def reach_app(self) -> Process:
        """The active app, once its main thread answers. Every other request waits meanwhile."""
        process = self.active_app
        if not await process.answers(self.device.stall_seconds) and process.alive:
            raise AgentError(
                "stale element reference",
                f"Application '{process.app.package}' is not present in the current view anymore. "
                "Original error: Error getting main window kAXErrorIPCTimeout",
            )
        if cost := self.device.seconds_per_element:
            await asyncio.sleep(cost * len(list(self.tree(self.active_app).walk())))
        return self.active_app

    def tree(self, process: Process, *, blank: bool = False) -> Element:
        levels = min(self.settings["snapshotMaxDepth"], _DEEPEST_SNAPSHOT)
        return snapshot(self.phone, process, blank=blank).cut(levels)

    @asynccontextmanager
    async def acting(self) -> AsyncIterator[None]:
        """Around input, XCTest waits for the app to go idle, and then for its animations."""
        await self.reach_app()
        await self._await_idle(self.settings["waitForIdleTimeout"])
        yield
        await self._await_idle(self.settings["animationCoolOffTimeout"])

    async def _await_idle(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            before = self._layout()
            await asyncio.sleep(_FRAME_SECONDS)
            spinning = any(name == "spinner" for name, _ in before)
            if before == self._layout() and not (spinning or self.app_in_front.frozen):
                return

    def _layout(self) -> list[tuple[str, Rect]]:
        windows = self.phone.windows()
        return [(widget.id, rect) for window in windows for widget, rect in window.root.visible()]


def _arguments(body: bytes) -> dict[str, Any]:
    """WebDriverAgent takes a body that it cannot read for an empty one."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}
