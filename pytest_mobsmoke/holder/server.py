"""The holder's life: take a device, answer one request at a time, and give the device back."""

from __future__ import annotations

import fcntl
import json
import math
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import (
    AppFailedError,
    DeviceLostError,
    InvalidArgsError,
    MobError,
    UnauthorizedError,
)
from pytest_mobsmoke.core.plain import to_plain
from pytest_mobsmoke.health.chart import headline
from pytest_mobsmoke.holder.command_line import parse_job
from pytest_mobsmoke.holder.devices import require_reservation, session_settings, take_device
from pytest_mobsmoke.holder.named_session import NamedSession
from pytest_mobsmoke.holder.requests import Mask, Request, failure, perform, success
from pytest_mobsmoke.holder.wire import Address, encode
from pytest_mobsmoke.runner.toolkit import Toolkit
from pytest_mobsmoke.session.command import Output

IDLE_SECONDS = 30 * 60
_IDLE_VARIABLE = "MOBSMOKE_IDLE_SECONDS"
_TICK_SECONDS = 2.0
_TRANSFER_SECONDS = 10.0
_MAX_REQUEST_BYTES = 16 * 1024 * 1024
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


def serve(request: Request, starter: IO[bytes]) -> None:
    """`starter` gets one reply, once the session is open or has failed to open."""
    address = Address(request["name"], request["settings"]["tenant"])
    for number in _STOP_SIGNALS:
        signal.signal(number, _stop)
    mask: Mask = str
    with ExitStack() as stack:
        try:
            idle_seconds = _idle_seconds(request)
            holder = None
            if _claim_name(address, stack):
                toolkit = Toolkit(session_settings(request["settings"]))
                mask = toolkit.secrets.mask
                holder = _Holder(_open_session(address, toolkit, request, stack), stack)
            reply = success(Output(data={"started": holder is not None}))
        except Exception as error:
            holder, reply = None, failure(error, mask, address.path("log"))
            stack.close()
        try:
            starter.write(encode(reply))
        except BrokenPipeError:
            return
        starter.close()
        if holder:
            holder.serve(idle_seconds)


def _stop(*_: object) -> None:
    _ignore_signals()
    raise SystemExit(0)


def _ignore_signals() -> None:
    """So that none cuts the tidying short."""
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: None)


def _idle_seconds(request: Request) -> float:
    given = request["idle_seconds"] or os.environ.get(_IDLE_VARIABLE) or IDLE_SECONDS
    with suppress(ValueError):
        if float(given) > 0:
            return float(given)
    raise InvalidArgsError(f"{_IDLE_VARIABLE} is {given!r}; use a number above 0")


def _claim_name(address: Address, stack: ExitStack) -> bool:
    """False if another holder has it. One that is starting or ending is waited for."""
    path = Path(address.path("lock"))
    while not address.is_open():
        with ExitStack() as attempt, suppress(BlockingIOError, FileNotFoundError):
            lock = attempt.enter_context(path.open("ab"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder removes the file, perhaps after this one has opened it.
            if os.path.samestat(os.fstat(lock.fileno()), path.stat()):
                stack.push(attempt.pop_all())
                stack.callback(path.unlink, missing_ok=True)
                stack.callback(_remove_if_empty, Path(address.path("log")))
                return True
        time.sleep(0.05)
    return False


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        if not path.stat().st_size:
            path.unlink()


def _open_session(
    address: Address, toolkit: Toolkit, request: Request, stack: ExitStack
) -> NamedSession:
    settings = toolkit.settings
    if request["words"] and (platform := parse_job(request["words"], toolkit).platform):
        settings = replace(settings, platform=settings.platform or platform)
    holder = f"mobsmoke session {address.full_name}"
    station = take_device(toolkit, settings, holder, any_free=request["any_free"])
    stack.callback(station.close)
    return NamedSession(address, station)


class _Holder:
    def __init__(self, named: NamedSession, stack: ExitStack) -> None:
        self._named, self._stack, self._address = named, stack, named.address
        self._mask = named.session.secrets.mask
        self._record = Path(self._address.path("json"))
        self._socket = Path(self._address.path("sock"))
        self._abandoned = self._ended = False
        self._record.write_bytes(encode(named.describe()))
        self._socket.unlink(missing_ok=True)
        self._listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        self._listener.bind(str(self._socket))
        stack.callback(self._socket.unlink, missing_ok=True)
        self._socket.chmod(0o600)
        self._listener.listen(128)

    def serve(self, idle_seconds: float) -> None:
        why = "it was stopped by a signal"
        try:
            why = self._answer_until_done(idle_seconds)
        except Exception as error:
            failure(error, self._mask, self._address.path("log"))
            why = f"it failed; see {self._address.path('log')}"
        finally:
            if why and not self._ended:
                self._end_unasked(why)

    def _answer_until_done(self, idle_seconds: float) -> str:
        """Why the session has to end, unless a request has ended it."""
        idle, tick = Deadline(idle_seconds), Deadline(_TICK_SECONDS)
        while not idle.expired:
            if tick.expired:
                if why := self._reason_to_end():
                    return why
                tick = Deadline(_TICK_SECONDS)
            if self._answer_one(wait=max(0.01, min(tick.remaining, idle.remaining))):
                if self._named.ending:
                    return ""
                idle = Deadline(idle_seconds)
        return f"it was idle for {idle_seconds:g} s"

    def _answer_one(self, wait: float) -> bool:
        """Whether a request came."""
        self._listener.settimeout(wait)
        try:
            connection, _ = self._listener.accept()
        except TimeoutError:
            return False
        with connection:
            if request := _receive(connection):
                reply = self._answer(request, connection)
                with suppress(OSError):
                    connection.settimeout(_TRANSFER_SECONDS)
                    connection.sendall(encode(reply))
        return bool(request)

    def _reason_to_end(self) -> str:
        if not self._socket.exists():
            return "its socket was removed"
        try:
            require_reservation(self._named.station)
        except UnauthorizedError as error:
            return error.message
        return ""

    def _answer(self, request: Request, connection: socket.socket) -> dict[str, Any]:
        named, why = self._named, ""
        # A picture is no text to mask, and has no room for findings.
        is_picture = request.get("kind") == "screenshot"
        try:
            require_reservation(named.station)
            with self._cancelled_if_abandoned(connection):
                reply = success(perform(named, request), str if is_picture else self._mask)
        except Exception as error:
            reply = failure(error, self._mask, self._address.path("log"))
            if isinstance(error, DeviceLostError):
                why = named.station.lost = error.message
            elif isinstance(error, UnauthorizedError):
                why = self._reason_to_end()
        if (is_picture or self._abandoned) and not (why or named.ending):
            return reply
        if why:
            named.ending = True
            named.session.notes.append(f"the session has ended. {self._end_unasked(why)}".strip())
        elif named.ending:
            named.clear_failed_app()
            try:
                self._end()
            except MobError as error:
                reply = failure(error, self._mask, self._address.path("log"))
        else:
            named.clear_failed_app()
        findings, named.findings = named.findings, []
        news = {"findings": findings, "notes": named.take_notes()}
        return {**reply, **to_plain(news, self._mask)}

    @contextmanager
    def _cancelled_if_abandoned(self, connection: socket.socket) -> Iterator[None]:
        """After Ctrl-C on a long wait or a replay, the session must not stay busy with it."""
        session, done = self._named.session, threading.Event()

        def watch() -> None:
            with suppress(OSError):
                connection.recv(1)
            if not done.is_set():
                self._abandoned = True
                session.limit_time(0)

        self._abandoned = False
        connection.settimeout(None)
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RD)
            watcher.join()
            session.limit_time(math.inf)

    def _end_unasked(self, why: str) -> str:
        """Leaves word for the next command. Returns what became of the recording."""
        _ignore_signals()
        named = self._named
        saved = named.rescue_recording()
        if not named.station.lost:
            with suppress(AppFailedError, DeviceLostError):
                named.session.watcher.checkpoint()
        named.clear_failed_app()
        failures = [f"The {headline(f)}" for f in named.findings if f.severity == "failure"]
        self._end(self._mask(". ".join(filter(None, (why, *failures, saved)))))
        return saved

    def _end(self, last_word: str = "") -> None:
        _ignore_signals()
        named, self._ended = self._named, True
        if last_word:
            self._record.write_bytes(encode({"ended": last_word}))
        else:
            self._record.unlink(missing_ok=True)
        self._socket.unlink(missing_ok=True)
        try:
            named.tidy_up()
            if named.shut_down:
                self._shut_down()
        finally:
            self._stack.close()

    def _shut_down(self) -> None:
        from pytest_mobsmoke.devices.boot import shut_down

        station = self._named.station
        # Under the lease, so that nobody takes a device that is about to go.
        station.restore_settings()
        station.driver.close()
        shut_down(station.device)


def _receive(connection: socket.socket) -> Request | None:
    """None for a client that only looked whether the session is open, or that sent nonsense."""
    connection.settimeout(_TRANSFER_SECONDS)
    with suppress(OSError, ValueError), connection.makefile("rb") as requests:
        request = json.loads(requests.readline(_MAX_REQUEST_BYTES))
        return request if isinstance(request, dict) else None
    return None
