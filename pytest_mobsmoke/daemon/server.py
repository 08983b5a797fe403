"""A daemon's life: answer one request at a time, and give the device back."""

from __future__ import annotations

import json
import math
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import AppFailedError, DeviceLostError, MobError, UnauthorizedError
from pytest_mobsmoke.daemon.client import read_record
from pytest_mobsmoke.daemon.jobs import Job, Request, Skin, enter_context
from pytest_mobsmoke.daemon.named_session import NamedSession
from pytest_mobsmoke.daemon.replies import Replies
from pytest_mobsmoke.daemon.same_device import require_reservation
from pytest_mobsmoke.daemon.signals import ignore_signals
from pytest_mobsmoke.daemon.wire import TAKEN, encode
from pytest_mobsmoke.health.findings_log import headline
from pytest_mobsmoke.runner.flow_run import unknown_health
from pytest_mobsmoke.session.step import Output

_TICK_SECONDS = 2.0
_TRANSFER_SECONDS = 10.0
_MAX_REQUEST_BYTES = 16 * 1024 * 1024
_SIGNALLED = "it was stopped by a signal"


class Server:
    """A server answers for one named session. `stack` holds the device and the session's name."""

    def __init__(
        self, named: NamedSession, skins: Callable[[str], Skin], replies: Replies, stack: ExitStack
    ) -> None:
        self._named, self._skins, self._replies, self._stack = named, skins, replies, stack
        self._record = Path(named.address.path("json"))
        self._socket = Path(named.address.path("sock"))
        self._ended = False
        if (earlier := read_record(self._record)).get("has_news"):
            named.session.note(f"the last session of this name ended: {earlier['ended']}")
        self._record.write_bytes(encode(named.describe()))
        self._socket.unlink(missing_ok=True)
        self._listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        self._listener.bind(str(self._socket))
        stack.callback(self._socket.unlink, missing_ok=True)
        self._socket.chmod(0o600)
        self._listener.listen(128)

    def serve(self, idle_seconds: float) -> None:
        """Answer requests until one ends the session, or something else does."""
        why = _SIGNALLED
        try:
            why = self._answer_until_done(idle_seconds)
        except Exception as error:
            why = f"it failed: {self._replies.explain(error).summary}"
        finally:
            self._end_unasked(why)

    def end(self) -> None:
        """Give the device back."""
        ignore_signals()
        named, self._ended = self._named, True
        self._socket.unlink(missing_ok=True)
        if "ended" not in read_record(self._record):
            self._record.unlink(missing_ok=True)
        try:
            named.tidy_up()
        finally:
            self._stack.close()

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
            if request := _take_request(connection):
                try:
                    reply = self._answer(request, connection)
                except SystemExit:
                    self._end_unasked(_SIGNALLED)  # Before the client goes to look for the reason.
                    raise
                with suppress(OSError):
                    connection.settimeout(_TRANSFER_SECONDS)
                    connection.sendall(encode(reply))
        return bool(request)

    def _reason_to_end(self) -> str:
        if not self._socket.exists():
            return "its socket was removed"
        try:
            require_reservation(self._named.leased)
        except UnauthorizedError as error:
            return error.message
        return ""

    def _answer(self, request: Request, connection: socket.socket) -> dict[str, Any]:
        named, why, data, is_run = self._named, "", None, False
        outcome: Output | MobError
        try:
            named.ending = bool(request.get("started"))
            enter_context(request)
            skin = self._skins(request["skin"])
            self._replies.spell = skin.spell
            require_reservation(named.leased)
            job = skin.plan(request, named.leased.toolkit)
            data, is_run = job.data, job.keeps_session == "never"
            with self._cancelled_if_abandoned(connection):
                outcome = self._run(job)
        except SystemExit:
            raise
        except BaseException as error:  # `pytest.fail` in a user's verb raises no Exception.
            outcome = self._replies.explain(error)
        if isinstance(outcome, DeviceLostError):
            why = named.leased.lost = outcome.message
        elif isinstance(outcome, UnauthorizedError):
            why = self._reason_to_end()
        if why:
            named.ending = True
            named.session.note(f"the session has ended. {self._end_unasked(why)}".strip())
        elif named.abandoned and not named.ending:
            return {}  # The findings wait for a client that is still there.
        elif named.ending:
            named.set_findings_aside()
            try:
                self.end()
            except Exception as error:
                outcome = self._replies.explain(error)
            if is_run and isinstance(outcome, Output):
                outcome = unknown_health(named.leased) or outcome
        failures = named.set_findings_aside()
        if failures and isinstance(outcome, Output):
            hint = f"The command itself was done.\n{outcome.text}".strip()
            outcome = AppFailedError(headline(failures[0]), hint=hint)
        return self._replies.of(outcome, *named.take_news(), data)

    def _run(self, job: Job) -> Output:
        named = self._named
        started_for_it, named.ending = named.ending, named.ending and job.keeps_session != "always"
        named.name_variables()
        output = job.run(named)
        if started_for_it and job.keeps_session == "if it passes":
            named.ending = False
        return output

    @contextmanager
    def _cancelled_if_abandoned(self, connection: socket.socket) -> Iterator[None]:
        """After Ctrl-C on a long wait or a replay, the session must not stay busy with it."""
        session, done = self._named.session, threading.Event()

        def watch() -> None:
            with suppress(OSError):
                connection.recv(1)
            if not done.is_set():
                self._named.abandoned = True
                session.limit_time(0)

        self._named.abandoned = False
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
        if self._ended:
            return ""
        ignore_signals()
        named = self._named
        saved = named.flow_file.rescue()
        if not named.leased.lost:
            with suppress(AppFailedError, DeviceLostError):
                named.check_health()
        news = [
            *(f"The {headline(each)}" for each in named.set_findings_aside()),
            *filter(None, [saved]),
        ]
        last_word = self._replies.secrets.mask(". ".join((why, *news)))
        self._record.write_bytes(encode({"ended": last_word, "has_news": bool(news)}))
        self.end()
        return saved


def _take_request(connection: socket.socket) -> Request | None:
    """None for a client that only looked, that sent nonsense, or that gave up in the queue."""
    connection.settimeout(_TRANSFER_SECONDS)
    with suppress(OSError, ValueError), connection.makefile("rb") as requests:
        request = json.loads(requests.readline(_MAX_REQUEST_BYTES))
        if isinstance(request, dict):
            connection.sendall(TAKEN)
            return request
    return None
