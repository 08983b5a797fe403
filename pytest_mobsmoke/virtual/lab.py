"""Start a virtual lab in a process of its own, and steer it."""

import json
import socket
import subprocess
import sys
from collections.abc import Mapping
from typing import Any, Self

from pytest_mobsmoke.virtual.errors import LabError
from pytest_mobsmoke.virtual.spec import parse_spec

__all__ = ["ADDRESS_VARIABLE", "Lab", "LabError"]

ADDRESS_VARIABLE = "MOBSMOKE_VIRTUAL"
_CONTROL_SECONDS = 60
_STOP_SECONDS = 10


class Lab:
    """A running lab. With `env` applied, commands see its `devices` and no others."""

    def __init__(
        self, description: Mapping[str, Any], process: subprocess.Popen[bytes] | None = None
    ) -> None:
        self.env: dict[str, str] = description["env"]
        self.devices: list[dict[str, str]] = description["devices"]
        self._process = process

    @classmethod
    def start(cls, spec: str) -> Self:
        """Run a lab until `stop`, or until this process dies."""
        parse_spec(spec)
        # Its own session keeps Ctrl-C away, so that an interrupted run can still tidy its devices.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "pytest_mobsmoke.virtual"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        assert process.stdin
        assert process.stdout
        try:
            order = {"spec": spec, "path": [str(entry) for entry in sys.path]}
            process.stdin.write(json.dumps(order).encode() + b"\n")
            return cls(_result(process.stdout.readline()), process)
        except BaseException:
            _end(process)
            raise

    @classmethod
    def attach(cls, env: Mapping[str, str]) -> Self:
        """Reach the lab that `env` belongs to. Stopping this handle leaves the lab running."""
        return cls(_ask(env, None, "describe", {}))

    def control(self, device_id: str | None, action: str, /, **args: Any) -> Any:
        """Run a control action on one device, or with `None` on the lab itself."""
        return _ask(self.env, device_id, action, args)

    def wait(self) -> None:
        """Block for as long as a lab that was started here runs."""
        if self._process:
            self._process.wait()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            _end(process)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def _end(process: subprocess.Popen[bytes]) -> None:
    # Leaving the block closes the pipes and reaps the process.
    with process:
        assert process.stdin
        process.stdin.close()
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()


def _ask(env: Mapping[str, str], device_id: str | None, action: str, args: object) -> Any:
    address = env.get(ADDRESS_VARIABLE, "")
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal()):
        raise LabError(f"{ADDRESS_VARIABLE} does not name a virtual lab: {address!r}")
    request = json.dumps({"device": device_id, "action": action, "args": args})
    try:
        with socket.create_connection((host, int(port)), _CONTROL_SECONDS) as connection:
            connection.sendall(request.encode() + b"\n")
            with connection.makefile("rb") as replies:
                return _result(replies.readline())
    except OSError as error:
        raise LabError(f"the virtual lab at {address} does not answer: {error}") from None


def _result(line: bytes) -> Any:
    if not line:
        raise LabError("the virtual lab stopped without answering; its error is on stderr")
    reply = json.loads(line)
    if "error" in reply:
        raise LabError(reply["error"])
    return reply["result"]
