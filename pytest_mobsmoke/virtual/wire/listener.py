"""A listening port that opens and closes at once, as a process's does."""

import asyncio
import socket

from pytest_mobsmoke.virtual.wire.link import LOOPBACK, Handler, Handlers, Link

_LONGEST_LINE = 2**22


class Listener:
    def __init__(self, handler: Handler, port: int = 0, address: str = LOOPBACK) -> None:
        """Raises OSError when the port is taken, or the machine has no such address."""
        self._socket = socket.create_server((address, port))
        self.address = address
        self.port: int = self._socket.getsockname()[1]
        self._handler = handler
        self._handlers = Handlers()
        self._server: asyncio.Server | None = None
        self._opening = asyncio.create_task(self._open())

    def drop_clients(self) -> None:
        self._handlers.drop()

    def stop_accepting(self) -> None:
        self._opening.cancel()
        (self._server or self._socket).close()

    def close(self) -> None:
        self.stop_accepting()
        self.drop_clients()

    async def _open(self) -> None:
        self._server = await asyncio.start_server(
            self._accept, sock=self._socket, limit=_LONGEST_LINE, start_serving=False
        )
        await self._server.start_serving()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # asyncio sets this only on sockets that it made itself.
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._handlers.start(self._handler, Link.of_socket(reader, writer))
