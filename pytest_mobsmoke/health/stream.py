"""A socket whose reads and writes share one deadline, however slowly the bytes come."""

from __future__ import annotations

import io
import socket
from typing import Any

from pytest_mobsmoke.core.deadline import Deadline


class DeadlineStream(io.RawIOBase):
    """Closing it closes the socket."""

    def __init__(self, connection: socket.socket, deadline: Deadline) -> None:
        self._socket = connection
        self.deadline = deadline

    def send(self, data: bytes) -> None:
        self._socket.settimeout(self.deadline.socket_timeout())
        self._socket.sendall(data)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._socket.settimeout(self.deadline.socket_timeout())
        return self._socket.recv_into(buffer)

    def read_exactly(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not (chunk := self.read(size - len(data))):
                raise ConnectionResetError("the connection was closed")
            data += chunk
        return bytes(data)

    def makefile(self, mode: str) -> io.BufferedReader:
        """All that `http.client.HTTPResponse` asks of a socket."""
        return io.BufferedReader(self)

    def close(self) -> None:
        self._socket.close()
        super().close()
