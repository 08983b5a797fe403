"""The requests that one device received, and the faults planted in its replies."""

import asyncio
import random
import re
import time
from collections import Counter, deque
from dataclasses import dataclass
from functools import partial
from typing import Any

from pytest_mobsmoke.virtual.control import one_of
from pytest_mobsmoke.virtual.errors import LabError
from pytest_mobsmoke.virtual.wire.link import Link
from pytest_mobsmoke.virtual.wire.turns import Turns

LOG_LIMIT = 100_000
MISHAPS = ("drop", "delay", "truncate", "garble")


@dataclass
class ReplyFault:
    how: str
    pattern: re.Pattern[str]
    turns: Turns
    after_effect: bool
    seconds: float
    seed: int


class Traffic:
    def __init__(self) -> None:
        self.requests: deque[dict[str, Any]] = deque(maxlen=LOG_LIMIT)
        self.counts: Counter[str] = Counter()
        self.faults: list[ReplyFault] = []

    def clear(self) -> None:
        self.requests.clear()
        self.counts.clear()

    def plant(
        self,
        how: str,
        match: str = "",
        nth: int = 1,
        times: int = 1,
        after_effect: bool = False,
        seconds: float = 1.0,
        seed: int = 0,
    ) -> None:
        """Spoil the nth request from now whose "KIND TEXT" has a match for the expression."""
        try:
            pattern = re.compile(match)
        except re.error as error:
            raise LabError(f"match={match!r} is not a regular expression: {error}") from None
        how, turns = one_of(how, MISHAPS), Turns(nth, times)
        self.faults.append(ReplyFault(how, pattern, turns, after_effect, seconds, seed))

    async def receive(self, link: Link, kind: str, text: str) -> None:
        """Log a request before acting on it. A fault strikes here, or at `link.reply`."""
        entry = {"time": time.time(), "connection": link.number, "kind": kind, "text": text}
        self.requests.append(entry)
        self.counts[kind] += 1
        fault = self._fault_for(f"{kind} {text}") if self.faults else None
        if fault is None:
            return
        entry["fault"] = fault.how
        if fault.after_effect or fault.how in ("truncate", "garble"):
            link.spoil = partial(_spoil, fault, link)
        else:
            await _spoil(fault, link, b"")

    def _fault_for(self, request: str) -> ReplyFault | None:
        """Every fault counts the request. If it is the turn of several, the first strikes."""
        due = [each for each in self.faults if each.pattern.search(request) and each.turns.take()]
        return due[0] if due else None


async def _spoil(fault: ReplyFault, link: Link, reply: bytes) -> bytes:
    if fault.how == "delay":
        await asyncio.sleep(fault.seconds)
        return reply
    chance = random.Random(fault.seed)
    if fault.how == "garble":
        start = chance.randrange(len(reply) or 1)
        length = min(16, len(reply) - start)
        return reply[:start] + chance.randbytes(length) + reply[start + length :]
    if fault.how == "truncate":
        link.write(reply[: chance.randrange(len(reply) or 1)])
    link.close()
    raise ConnectionAbortedError
