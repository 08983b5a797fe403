"""Our session on a WebDriverAgent, which has room for only one."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import quote

from pytest_mobsmoke.core import clock
from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import DeviceBlockedError, DeviceInUseError, DriverError
from pytest_mobsmoke.core.interrupts import interruption_deferred
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.ledger import Ledger
from pytest_mobsmoke.platforms.ios.agent import Agent, RefusedError
from pytest_mobsmoke.platforms.ios.identity import check_age
from pytest_mobsmoke.platforms.ios.tree import SNAPSHOT_DEPTH

REQUEST_SECONDS = 30.0
_END_SECONDS = 5.0
_POLL_SECONDS = 0.05
_SOURCE = "/source?format=xml&excluded_attributes=accessible,index"
_KEY = "ios.session"
_OPENING = "opening"  # Recorded in place of an id that has yet to reach us.
# We wait for the screen ourselves. WebDriverAgent's own waits cost up to 12 s on a spinner.
_SETTINGS = {
    "waitForIdleTimeout": 0,
    "animationCoolOffTimeout": 0,
    "snapshotMaxDepth": SNAPSHOT_DEPTH,
    "accessibilityDeadline": 0,
    "defaultActiveApplication": "auto",
}


class AgentSession:
    """The session is opened on first use, and again whenever WebDriverAgent has forgotten it."""

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.id = ""
        self._agent: Agent | None = None
        self._settings = settings
        self._ledger = ledger
        self._attaching = threading.Lock()
        self._depth = threading.Lock()

    @property
    def agent(self) -> Agent:
        """The WebDriverAgent in use."""
        if self._agent is None:
            raise DriverError("the iOS driver is not started")
        return self._agent

    def use(self, agent: Agent | None) -> None:
        """Send all further requests to this WebDriverAgent."""
        self._agent, self.id = agent, ""

    def read(self, path: str, body: object = None, *, seconds: float = 0) -> Any:
        """Send a request that changes nothing, and again if its reply is lost or garbled."""
        method = "GET" if body is None else "POST"
        return self._request(self.agent.read, method, path, body, seconds)

    def polling(self, seconds: float) -> Iterator[None]:
        """Yield at once, and then at intervals until the time is up."""
        deadline = Deadline(self._settings.scaled(seconds))
        yield
        while not deadline.expired:
            clock.sleep(_POLL_SECONDS)
            yield

    def source(self, *, with_visible: bool) -> Any:
        """The tree as XML, asked for once."""
        path = _SOURCE if with_visible else f"{_SOURCE},visible"
        with self._depth:
            return self._request(self.agent.send, "GET", path, None, 0)

    def has_match(self, predicate: str) -> bool:
        """Whether the NSPredicate holds for any element. More than its id would cost a snapshot."""
        with self._depth:
            return bool(self.read("/elements", {"using": "predicate string", "value": predicate}))

    def refuse_if_locked(self, device_name: str) -> None:
        """Raise an error that names the device if its screen is locked."""
        if self.read("/wda/locked"):
            raise DeviceBlockedError(
                f"{device_name} is locked", hint="Unlock it, and set Auto-Lock to Never."
            )

    def configure(self, **settings: object) -> Any:
        """Change WebDriverAgent's settings. It answers with all those that it knows."""
        return self.read("/appium/settings", {"settings": settings})

    @contextmanager
    def reconfigured(self) -> Iterator[None]:
        """Allow other settings for a while, in which no tree is read. Ours are put back after."""
        with self._depth:
            try:
                yield
                self.configure(**_SETTINGS)
            except BaseException:
                self.id = ""  # The next request opens a session with our settings.
                raise

    def act(self, path: str, body: object = None, *, extra_seconds: float = 0) -> Any:
        """Send an action, once."""
        seconds = self._settings.scaled(REQUEST_SECONDS + extra_seconds)
        return self._request(self.agent.send, "POST", path, body or {}, seconds)

    def delete(self, path: str) -> None:
        """Send a DELETE, once."""
        self._request(self.agent.send, "DELETE", path, None, 0)

    def sessionless(self, method: str, path: str, body: object = None, seconds: float = 0) -> Any:
        """The whole reply to a request that needs no session. Only a POST is never repeated."""
        send = self.agent.send if method == "POST" else self.agent.read
        return send(method, path, body, seconds=seconds or self._settings.scaled(REQUEST_SECONDS))

    def attach(self, forgotten: str = "") -> str:
        """Open the session if need be. It names no app, so none is launched or ended with it."""
        with self._attaching:
            if not self.id or self.id == forgotten:
                self.id = ""
                self.id = self._open()
            return self.id

    def end(self) -> None:
        """End our session. If that fails, the ledger keeps it for the next holder."""
        self.id = ""
        if self._agent and _KEY in self._ledger:
            ours, seconds = self._ledger[_KEY], self._settings.scaled(_END_SECONDS)
            if ours == _OPENING:
                ours = self.sessionless("GET", "/status", seconds=seconds)["sessionId"]
            if isinstance(ours, str) and ours:
                with suppress(RefusedError):
                    self.sessionless("DELETE", f"/session/{quote(ours)}", seconds=seconds)
            del self._ledger[_KEY]

    def close(self) -> None:
        """End the session for good, so that a probe that is still reading opens no other."""
        with self._attaching:
            try:
                self.end()
            finally:
                self.use(None)

    def _refuse_if_unusable(self) -> None:
        """Refuse a WebDriverAgent that is too old, or on which another tool has a session."""
        status = self.sessionless("GET", "/status")
        check_age(self.agent.url, status["value"])
        current = status["sessionId"]
        if current and self._ledger.get(_KEY) not in (current, _OPENING):
            url = "http://PHONE_ADDRESS:8100" if self.agent.udid else self.agent.url
            raise DeviceInUseError(
                f"another tool has a session on WebDriverAgent at {self.agent.url}",
                hint="Stop that tool. If it has gone, end its session: "
                f"curl -X DELETE {url}/session/{current}",
            )

    def _open(self) -> str:
        self._refuse_if_unusable()
        ask = partial(self.agent.read, "POST", seconds=self._settings.scaled(REQUEST_SECONDS))
        with interruption_deferred():
            self._ledger[_KEY] = _OPENING
            # A new session replaces one whose id never reached us, so this may be repeated.
            created = ask("/session", {"capabilities": {"alwaysMatch": {}}})
            if not isinstance(session_id := created.get("sessionId"), str):
                raise DriverError(f"WebDriverAgent at {self.agent.url} opened no session")
            self._ledger[_KEY] = session_id
        ask(f"/session/{session_id}/appium/settings", {"settings": _SETTINGS})
        return session_id

    def _request(
        self, ask: Callable[..., Any], method: str, path: str, body: object, seconds: float
    ) -> Any:
        seconds = seconds or self._settings.scaled(REQUEST_SECONDS)

        def send(session_id: str) -> Any:
            full_path = f"/session/{session_id}{path}"
            return ask(method, full_path, body, seconds=seconds)["value"]

        session_id = self.id or self.attach()
        try:
            return send(session_id)
        except RefusedError as error:
            if error.reason != "invalid session id":
                raise
        # The session is checked before anything is done, so this repeats no action.
        return send(self.attach(forgotten=session_id))
