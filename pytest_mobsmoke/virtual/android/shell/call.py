"""One run of a device command, and the registry in which the shell finds commands."""

from __future__ import annotations

import asyncio
import getopt
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

from pytest_mobsmoke.virtual.android.log import SHELL_UID

if TYPE_CHECKING:
    from pytest_mobsmoke.virtual.android.device import AndroidDevice

Sink = Callable[[bytes], object]


class CommandError(Exception):
    """Ends a command with a line on stderr and an exit status."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def to_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def reader_of(data: bytes) -> asyncio.StreamReader:
    reader = asyncio.StreamReader()
    reader.feed_data(data)
    reader.feed_eof()
    return reader


@dataclass(frozen=True, slots=True)
class Streams:
    stdin: asyncio.StreamReader
    out: Sink
    err: Sink


@dataclass(frozen=True, slots=True)
class Call:
    device: AndroidDevice
    name: str
    args: list[str]
    streams: Streams
    pid: int
    env: dict[str, str] = field(default_factory=dict)

    def print(self, *lines: str) -> None:
        self.streams.out(to_bytes("".join(f"{line}\n" for line in lines)))

    def warn(self, line: str) -> None:
        self.streams.err(to_bytes(f"{line}\n"))

    def log(self, level: str, tag: str, message: str) -> None:
        self.device.log.write("main", level, tag, message, self.pid, SHELL_UID)

    def shifted(self, by: int = 1) -> Call:
        """The call that one of the arguments names, as in `toybox md5sum FILE`."""
        return replace(self, name=self.arg(by - 1), args=self.args[by:])

    def arg(self, position: int) -> str:
        if position >= len(self.args):
            raise CommandError(f"{self.name}: argument expected")
        return self.args[position]

    def options(self, short: str, *long: str) -> tuple[dict[str, str], list[str]]:
        pairs, rest = self.option_pairs(short, *long)
        return dict(pairs), rest

    def option_pairs(self, short: str, *long: str) -> tuple[list[tuple[str, str]], list[str]]:
        try:
            return getopt.gnu_getopt(self.args, short, list(long))
        except getopt.GetoptError as error:
            raise CommandError(f"{self.name}: Unknown option '{error.opt}'") from None


# A command is a plain or async function. It returns its exit status, or None for 0.
Command = Callable[[Call], Awaitable[int | None] | int | None]
Function = TypeVar("Function", bound=Command)

# Keyed by name, or by several words for a part of a command: "cmd package path", "dumpsys power".
COMMANDS: dict[str, Command] = {}


def command(*names: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        COMMANDS.update(dict.fromkeys(names, function))
        return function

    return register


def find(call: Call, prefix: str = "") -> tuple[Command, Call] | None:
    """The command with the longest name that the call starts with, and the rest of the call."""
    words = [call.name.removeprefix("/system/bin/"), *call.args[:2]]
    for length in range(len(words), 0, -1):
        function = COMMANDS.get(prefix + " ".join(words[:length]))
        if function and not any(" " in word for word in words[:length]):
            return function, call.shifted(length - 1) if length > 1 else call
    return None


async def invoke(function: Command, call: Call) -> int:
    try:
        status = function(call)
        return (await status if inspect.isawaitable(status) else status) or 0
    except CommandError as error:
        call.warn(str(error))
        return error.status
    except ValueError as error:  # a word where a number belongs
        call.warn(f"{call.name}: {error}")
        return 1


async def execute(call: Call) -> int:
    if found := find(call):
        return await invoke(*found)
    call.warn(f"/system/bin/sh: {call.name}: inaccessible or not found")
    return 127
