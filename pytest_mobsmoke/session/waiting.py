"""The clock of one wait: its deadline, its pace, and what must be checked while it lasts."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from pytest_mobsmoke.core.deadline import Deadline, sleep_until
from pytest_mobsmoke.core.errors import StepError
from pytest_mobsmoke.session.timeline import FRAME

if TYPE_CHECKING:
    from pytest_mobsmoke.session.session import Session

_SLOWEST_PACE = 0.1
_SUSPECT_AFTER = 0.3  # Most waits are over by now, and so cost no request about the app's life.
_LONG = 3.0


class UnsettledError(StepError):
    """The condition holds, but cannot be trusted yet. Such a wait may outlast its timeout."""


class Wait:
    def __init__(self, session: Session, what: str, timeout: float) -> None:
        self._session = session
        self._what = what
        self._started = time.monotonic()
        self._announced = False
        self.deadline = Deadline(session.settings.scaled(timeout))
        self.reads = 0
        self.restarted = False

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def keep_watch(self) -> None:
        """Raises if the flow's time is up or the app has died."""
        self._session.check_time_limit()
        if self.elapsed > _SUSPECT_AFTER:
            self._session.watcher.check_alive()
        if self._what and self.elapsed > _LONG and not self._announced:
            self._announced = True
            self._session.on_long_wait(self._session.secrets.mask(f"waiting for {self._what}"))

    def pace(self, previous_start: float) -> None:
        """Polls are back to back, unless the device answers faster than it is worth asking."""
        self.keep_watch()
        sleep_until(previous_start + min(_SLOWEST_PACE, max(FRAME, self.elapsed / 5)))
