"""Kept-alive HTTP/1.1 on a link, which need not be a socket."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Self

from pytest_mobsmoke.virtual.wire.link import Link


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes
    link: Link


@dataclass(frozen=True, slots=True)
class Response:
    body: bytes
    status: int = 200
    content_type: str = "text/plain"

    @classmethod
    def of_json(cls, document: object, status: int = 200) -> Self:
        return cls(json.dumps(document).encode(), status, "application/json")

    def encode(self, *, keep_alive: bool) -> bytes:
        head = (
            f"HTTP/1.1 {self.status} {HTTPStatus(self.status).phrase}\r\n"
            f"Content-Type: {self.content_type}\r\n"
            f"Connection: {'keep-alive' if keep_alive else 'close'}\r\n"
            f"Content-Length: {len(self.body)}\r\n\r\n"
        )
        return head.encode() + self.body


async def serve_http(
    link: Link, answer: Callable[[Request], Awaitable[Response]], idle_seconds: float | None = None
) -> None:
    """Answer requests until the client leaves, or stays silent for `idle_seconds`."""
    keep_alive = True
    while keep_alive and not link.closed:
        try:
            async with asyncio.timeout(idle_seconds):
                request, keep_alive = await _read_request(link)
        except TimeoutError:
            return
        except (ValueError, asyncio.LimitOverrunError):
            link.write(Response(b"Bad Request", 400).encode(keep_alive=False))
            return
        await link.reply((await answer(request)).encode(keep_alive=keep_alive))


async def _read_request(link: Link) -> tuple[Request, bool]:
    first, *lines = (await link.reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
    method, path, version = first.split(" ")
    fields = (line.partition(":") for line in lines if line)
    headers = {name.lower(): value.strip() for name, _, value in fields}
    body = await link.reader.readexactly(int(headers.get("content-length", 0)))
    keep_alive = version == "HTTP/1.1" and headers.get("connection", "").lower() != "close"
    return Request(method, path, headers, body, link), keep_alive
