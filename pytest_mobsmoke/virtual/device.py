"""What every virtual device has, whichever protocols it speaks."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pytest_mobsmoke.virtual.apps import shop
from pytest_mobsmoke.virtual.model.phone import Phone
from pytest_mobsmoke.virtual.model.process import Event, Process
from pytest_mobsmoke.virtual.model.touch import Touchscreen
from pytest_mobsmoke.virtual.wire.http import Request, Response, serve_http
from pytest_mobsmoke.virtual.wire.link import Handler, Handlers, Link
from pytest_mobsmoke.virtual.wire.traffic import Traffic
from pytest_mobsmoke.virtual.wire.turns import Turns

COUNTERS_PORT = 8765
CAPTURE_MISHAPS = ("blank", "fail", "slow")


@dataclass
class CaptureFault:
    how: str
    turns: Turns
    seconds: float


class VirtualDevice:
    platform = ""

    def __init__(self, device_id: str, phone: Phone) -> None:
        self.id = device_id
        self.phone = phone
        self.touch = Touchscreen(phone)
        self.traffic = Traffic()
        self.capture_fault: CaptureFault | None = None
        # What listens on the device's own loopback.
        self.ports: dict[int, Handler] = {}
        # Run after each `reset`, so that an extension can set the device up again.
        self.on_reset: list[Callable[[], None]] = []
        self._counter_clients = Handlers()
        phone.listeners.append(self._follow_shop)

    def reset(self) -> None:
        """Become a new device. A platform extends this."""
        self.phone.reset()
        self.phone.delays.reset()
        self.touch = Touchscreen(self.phone)
        self.traffic.clear()
        self.traffic.faults.clear()
        self.capture_fault = None

    async def begin_capture(self) -> str:
        """Count a capture and wait for the moment at which it samples the screen.

        Returns "blank" or "fail" when a fault is planted in it. Follow with `end_capture`.
        """
        self.traffic.counts["captures"] += 1
        await self.phone.delays.spend("capture", 0.5)
        fault = self.capture_fault
        if fault is None or not fault.turns.take():
            return ""
        if fault.how != "slow":
            return fault.how
        await asyncio.sleep(fault.seconds)
        return ""

    async def end_capture(self) -> None:
        await self.phone.delays.spend("capture", 0.5)

    def counters_of(self, process: Process) -> dict[str, object]:
        return {"stores": process.stores}

    def _follow_shop(self, event: Event) -> None:
        if event.process.app.package != shop.PACKAGE:
            return
        if event.kind == "started":
            server = partial(self._serve_counters, event.process)
            self.ports[COUNTERS_PORT] = partial(self._counter_clients.serve, server)
        elif event.kind == "ended":
            self.ports.pop(COUNTERS_PORT, None)
            self._counter_clients.drop()

    async def _serve_counters(self, process: Process, link: Link) -> None:
        async def answer(request: Request) -> Response:
            await self.traffic.receive(link, "counters", f"{request.method} {request.path}")
            if request.path != "/health":
                return Response(b"Not Found", 404)
            return Response.of_json(self.counters_of(process))

        await serve_http(link, answer)
