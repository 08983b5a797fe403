"""A device's processes that are not apps: shells, servers and the system's own."""

import asyncio
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

ADBD_PID, SYSTEM_SERVER_PID = 420, 680
SIGINT, SIGKILL, SIGTERM = 2, 9, 15


@dataclass(eq=False)
class Program:
    pid: int
    name: str
    args: str
    user: str = "shell"
    started: float = field(default_factory=time.monotonic)
    signal: int = 0
    _signalled: asyncio.Event = field(default_factory=asyncio.Event)

    def kill(self, signal: int = SIGKILL) -> None:
        self.signal = signal
        self._signalled.set()

    async def killed(self) -> int:
        """Wait for a signal, and give the exit status that it causes."""
        await self._signalled.wait()
        return 128 + self.signal


class Programs:
    def __init__(self, pids: Iterator[int]) -> None:
        self._pids = pids
        self._detached: set[asyncio.Task[Any]] = set()
        self.table: dict[int, Program] = {}
        # The one process that the system lets use UiAutomation.
        self.automation: Program | None = None

    def boot(self) -> None:
        for task in self._detached:
            task.cancel()
        for program in self.table.values():
            program.kill()
        system = [
            Program(1, "init", "init second_stage", "root"),
            Program(ADBD_PID, "adbd", "adbd --root_seclabel=u:r:su:s0"),
            Program(SYSTEM_SERVER_PID, "system_server", "system_server", "system"),
            Program(910, "com.android.systemui", "com.android.systemui", "u0_a180"),
        ]
        self.table = {program.pid: program for program in system}
        self.automation = None

    @contextmanager
    def running(self, name: str, args: str, pid: int = 0, user: str = "shell") -> Iterator[Program]:
        """List a process for the length of the block."""
        program = Program(pid or next(self._pids), name, args, user)
        if shell := self.table.get(program.pid):
            program.started = shell.started  # `exec` keeps the start time along with the pid.
        self.table[program.pid] = program
        try:
            yield program
        finally:
            self.table.pop(program.pid, None)
            if self.automation is program:
                self.automation = None

    def claim_automation(self, program: Program) -> bool:
        """Take the UiAutomation slot until the program ends. False when another has it."""
        if self.automation is None or self.automation.signal:
            self.automation = program
        return self.automation is program

    def detach(self, work: Coroutine[Any, Any, Any]) -> None:
        """Run something that belongs to no connection, until the next boot."""
        task = asyncio.create_task(work)
        self._detached.add(task)
        task.add_done_callback(self._detached.discard)
