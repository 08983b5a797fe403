"""How a daemon starts: it claims the session's name, reads the project and takes a device."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, chdir, suppress
from pathlib import Path
from typing import IO, Any

from pytest_mobsmoke.core import clock
from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.daemon.jobs import Skin
from pytest_mobsmoke.daemon.named_session import NamedSession
from pytest_mobsmoke.daemon.replies import Replies
from pytest_mobsmoke.daemon.server import Server
from pytest_mobsmoke.daemon.signals import stop_on_signals
from pytest_mobsmoke.daemon.wire import Address, encode
from pytest_mobsmoke.runner.one_device import for_one_device, take_one_device
from pytest_mobsmoke.runner.project import open_project
from pytest_mobsmoke.session.step import Output

_IDLE_SECONDS = 30 * 60
_IDLE_VARIABLE = "MOBSMOKE_IDLE_SECONDS"
_IN_A_LAB = "the device is virtual, and ends with the session; for a real one, add --virtual off"


def run_daemon(
    order: Mapping[str, Any],
    starter: IO[bytes],
    lab: AbstractContextManager[bool],
    skins: Callable[[str], Skin],
) -> None:
    """Serve until the session ends. `starter` gets any progress, and then one reply."""
    address, request = Address(order["name"], order["tenant"]), order["request"]
    skin = skins(request["skin"])
    replies, server = Replies(address.path("log"), skin.spell), None
    stop_on_signals(order["lifeline"])

    def say_progress(text: str) -> None:
        starter.write(encode({"progress": replies.secrets.mask(text)}))

    with ExitStack() as stack:
        try:
            idle_seconds, answer = _idle_seconds(), None
            if _claim_name(address, stack):
                with chdir(skin.project(request) or os.curdir):
                    notes = [_IN_A_LAB] if stack.enter_context(lab) else []
                    toolkit = open_project(order["settings"])
                toolkit.settings = for_one_device(toolkit.settings, order["settings"])
                replies.secrets = toolkit.secrets
                job = skin.plan(request, toolkit)
                if not (answer := job.without_a_device()):
                    leased = take_one_device(
                        toolkit,
                        order["holder"] or f"mobsmoke session {address.full_name}",
                        platform=job.platform,
                        any_free=order["any_free"],
                        progress=say_progress,
                    )
                    stack.callback(leased.close)
                    notes += toolkit.notes
                    named = NamedSession(address, leased, notes, private=bool(order["holder"]))
                    server = Server(named, skins, replies, stack)
            reply = replies.of(answer or Output(data={"started": server is not None}))
        except Exception as error:
            reply = replies.of(error)
        if not server:
            stack.close()
        try:
            starter.write(encode(reply))
        except BrokenPipeError:
            if server:
                server.end()
            return
        starter.close()
        if server:
            server.serve(idle_seconds)


def _idle_seconds() -> float:
    given = os.environ.get(_IDLE_VARIABLE) or _IDLE_SECONDS
    with suppress(ValueError):
        if float(given) > 0:
            return float(given)
    raise InvalidArgsError(f"{_IDLE_VARIABLE} is {given!r}; use a number above 0")


def _claim_name(address: Address, stack: ExitStack) -> bool:
    """False if another daemon has it. One that is starting or ending is waited for."""
    path = Path(address.path("lock"))
    while not address.is_open():
        with ExitStack() as attempt, suppress(BlockingIOError, FileNotFoundError):
            lock = attempt.enter_context(path.open("ab"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last daemon removes the file, perhaps after this one has opened it.
            if os.path.samestat(os.fstat(lock.fileno()), path.stat()):
                stack.push(attempt.pop_all())
                stack.callback(path.unlink, missing_ok=True)
                stack.callback(_remove_if_empty, Path(address.path("log")))
                return True
        clock.sleep(0.05)
    return False


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        if not path.stat().st_size:
            path.unlink()
