"""A two-way byte stream, be it a socket or one stream of an adb transport."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Self

LOOPBACK = "127.0.0.1"
_numbers = itertools.count(1)


class Link:
    def __init__(
        self,
        reader: asyncio.StreamReader,
        write: Callable[[bytes], None],
        close: Callable[[], None],
    ) -> None:
        self.number = next(_numbers)
        self.reader = reader
        self.closed = False
        # A planted fault, applied to the next reply.
        self.spoil: Callable[[bytes], Awaitable[bytes]] | None = None
        self._write = write
        self._close = close

    @classmethod
    def of_socket(cls, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Self:
        def write(data: bytes) -> None:
            if not writer.is_closing():
                writer.write(data)

        return cls(reader, write, writer.close)

    @classmethod
    async def dial(cls, port: int) -> Self:
        """Connect to a port on the host's loopback."""
        return cls.of_socket(*await asyncio.open_connection(LOOPBACK, port))

    @classmethod
    def pair(cls) -> tuple[Self, Self]:
        """Two links joined back to back, in memory."""
        left, right = asyncio.StreamReader(), asyncio.StreamReader()

        def close() -> None:
            for end in ends:
                end.closed = True
                end.reader.feed_eof()

        ends = cls(left, right.feed_data, close), cls(right, left.feed_data, close)
        return ends

    def write(self, data: bytes) -> None:
        if data and not self.closed:
            self._write(data)

    async def reply(self, data: bytes) -> None:
        """Write the answer to a request, which a planted fault may spoil."""
        spoil, self.spoil = self.spoil, None
        self.write(await spoil(data) if spoil else data)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._close()


Handler = Callable[[Link], Awaitable[None]]


async def serve_link(handler: Handler, link: Link) -> None:
    """Run a handler, then close its link. A peer that hangs up is no error."""
    try:
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            await handler(link)
    finally:
        link.close()


async def splice(one: Link, other: Link) -> None:
    """Copy both ways until either side closes."""

    async def copy(source: Link, target: Link) -> None:
        try:
            with suppress(ConnectionError):
                while data := await source.reader.read(65536):
                    target.write(data)
        finally:
            target.close()

    await asyncio.gather(copy(one, other), copy(other, one))


class Handlers:
    """The links that one server is serving, so that it can drop them all when it dies."""

    def __init__(self) -> None:
        self._running: dict[asyncio.Task[None], Link] = {}

    def start(self, handler: Handler, link: Link) -> asyncio.Task[None]:
        task = asyncio.create_task(serve_link(handler, link))
        self._running[task] = link
        task.add_done_callback(self._running.pop)
        return task

    async def serve(self, handler: Handler, link: Link) -> None:
        task = self.start(handler, link)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()

    def drop(self) -> None:
        for task, link in list(self._running.items()):
            link.close()
            task.cancel()
