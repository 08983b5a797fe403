"""All waiting for the screen. `docs/waiting.md` gives the rules."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import DriverError, StepError
from pytest_mobsmoke.screen.changes import moved
from pytest_mobsmoke.screen.describe import describe_dialog
from pytest_mobsmoke.screen.resolve import NoMatchError
from pytest_mobsmoke.screen.tree import Node, Screen
from pytest_mobsmoke.session.dismissal import Dismissal
from pytest_mobsmoke.session.timeline import Capture, Timeline
from pytest_mobsmoke.session.waiting import UnsettledError, Wait

if TYPE_CHECKING:
    from pytest_mobsmoke.session.session import Session

Result = TypeVar("Result")

TIMEOUT = 5.0
_REACTION = 0.3
_KEYBOARD = 0.5
_PATIENCE = 1.5
_READS_PAST_DEADLINE = 3  # Showing that a target is still takes more than one, however slow.
_SLOW_READ = 1.0


class Observer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.timeline = Timeline()
        self.last: Screen | None = None
        # What `@e1`, `@e2`... stand for, from the last `snapshot` until the next input.
        self.refs: tuple[Screen, list[Node]] | None = None

    @property
    def reaction(self) -> float:
        return self._stretched(_REACTION)

    @property
    def patience(self) -> float:
        return self._stretched(_PATIENCE)

    def _stretched(self, seconds: float) -> float:
        """A slower device gets longer to react, but shorter timeouts do not make one faster."""
        return max(seconds, self._session.settings.scaled(seconds))

    def after_input(self) -> None:
        self.timeline, self.refs = self.timeline.after_input(), None

    def reset(self) -> None:
        """After `open` and `close`: forget every capture, and allow no time to react."""
        self.timeline, self.refs, self.last = Timeline(), None, None

    def capture(self) -> Screen:
        """A fresh read, whatever the screen is doing."""
        return self._read(Wait(self._session, "the screen", TIMEOUT), paced=False).screen

    def settle(self, *, dismiss: bool = True) -> Screen:
        """The screen once the app has reacted and its layout is still, or patience has run out."""
        patience: Deadline | None = None

        def still(screen: Screen) -> Screen:
            nonlocal patience
            patience = patience or Deadline(self.patience)
            self.require_still(patience)
            return screen

        return self.poll(still, what="the screen to be still", dismiss_first=dismiss)

    def require_still(self, patience: Deadline) -> None:
        self.require_keyboard()
        earlier, newest = self.timeline.earlier, self.timeline.captures[-1]
        if not patience.expired and (earlier is None or moved(earlier.layout, newest.layout)):
            raise UnsettledError("the screen is still moving")

    def require_keyboard(self) -> None:
        """It rises some time after a field is tapped, and then covers or moves other things."""
        if self.timeline.may_yet_show_keyboard(self._stretched(_KEYBOARD)):
            raise UnsettledError("the keyboard has not come up yet")

    def require_reaction(self, node: Node) -> None:
        """For a step's target: if it was just tapped, its screen may be about to go."""
        if self.timeline.may_yet_leave(node, self.patience):
            raise UnsettledError("the app has not reacted to the last tap")

    def poll(
        self,
        attempt: Callable[[Screen], Result],
        *,
        what: str,
        timeout: float = TIMEOUT,
        dismiss_first: bool = False,
    ) -> Result:
        """Try each capture until the attempt stops raising `StepError`, and return its result.

        `mob_dismiss` dialogs are tapped away when they stand in the attempt's way, so that a flow
        can still answer one itself, or before any attempt with `dismiss_first`.
        """
        wait, dismissal = Wait(self._session, what, timeout), Dismissal(self._session)
        overtime: Deadline | None = None
        capture = self.timeline.fresh or self._read(wait)
        while True:
            try:
                if dismiss_first and dismissal.is_needed(capture.screen):
                    raise StepError("a dialog that `mob_dismiss` names keeps coming back")
                result = attempt(capture.screen)
                if not self.timeline.may_yet_react(self.reaction):
                    return result
            except UnsettledError as error:
                if wait.deadline.expired:
                    overtime = overtime or Deadline(self.patience * 2)
                    if overtime.expired and wait.reads >= _READS_PAST_DEADLINE:
                        raise self._explain(error, wait) from None
            except StepError as error:
                if dismissal.work_on(capture.screen):
                    wait.deadline.extend(max(0, self.patience - wait.deadline.remaining))
                elif wait.deadline.expired and wait.reads:
                    raise self._explain(error, wait) from None
            capture = self._read(wait)

    def until(self, check: Callable[[], Result], *, what: str, timeout: float = TIMEOUT) -> Result:
        """As `poll`, for a condition that reads something other than the tree."""
        wait = Wait(self._session, what, timeout)
        while True:
            started = time.monotonic()
            try:
                return check()
            except (StepError, DriverError):
                if wait.deadline.expired:
                    self._session.watcher.check_alive()
                    raise
            wait.pace(started)

    def pause(self, seconds: float) -> None:
        """Sleep, but not through the app's death or the flow's timeout."""
        wait, end = Wait(self._session, "", 0), Deadline(seconds)
        while not end.expired:
            time.sleep(min(0.1, end.remaining))
            wait.keep_watch()

    def turns(self, count: int, gap: float) -> Iterator[int]:
        """Count from 0, and pause for so many seconds between one turn and the next."""
        for turn in range(count):
            self.pause(gap if turn else 0)
            yield turn

    def _read(self, wait: Wait, *, paced: bool = True) -> Capture:
        """The next capture that shows something."""
        previous = self.timeline.captures[-1].started if paced and self.timeline.captures else None
        failures = 0
        blank: Deadline | None = None
        while True:
            if previous is not None:
                wait.pace(previous)
            previous = started = time.monotonic()
            try:
                self.last = self._session.driver.capture()
            except DriverError as error:
                failures += 1
                slow = time.monotonic() - started > _SLOW_READ
                if wait.deadline.expired and (slow or failures > 1):
                    raise self._unreadable(error, wait) from error
                continue
            if not self.last.blank:
                wait.reads += 1
                self.timeline.add(capture := Capture(self.last, started, time.monotonic()))
                if self.last.app:
                    self._session.watcher.notice(self.last.app)
                return capture
            self.timeline.captures.clear()
            blank = blank or Deadline(self._session.settings.scaled(_PATIENCE))
            if blank.expired and wait.deadline.expired:
                self._restart_driver(wait)
                blank = None

    def _restart_driver(self, wait: Wait) -> None:
        self._session.watcher.check_alive()
        if wait.restarted:
            raise DriverError(
                f"every capture was blank for {wait.elapsed:.0f} s, also after a driver restart",
                hint="The app draws nothing, or the device's accessibility service is stuck.",
                reason="blank_capture",
            )
        wait.restarted = True
        self._session.driver.suspend()
        self._session.driver.start()

    def _unreadable(self, error: DriverError, wait: Wait) -> DriverError:
        self._session.watcher.check_alive()
        return DriverError(
            f"the device is too slow or stuck: after {wait.elapsed:.1f} s its screen "
            f"could not be read ({error.message})",
            hint=error.hint or "Give a slow device more time with --mob-timeout-scale.",
            reason="capture_failed",
        )

    def _explain(self, error: StepError, wait: Wait) -> StepError:
        self._session.watcher.check_alive()
        if isinstance(error, NoMatchError):
            error.with_near()
        error.message += f" (waited {wait.elapsed:.1f} s)"
        if self.last and self.last.dialog:
            error.message += f"; {describe_dialog(self.last)} is in front"
            error.hint = error.hint or "Answer it in the flow, or name its button in mob_dismiss."
        elif self.last and self.last.app and self._session.app not in (None, *self.last.packages):
            error.message += f"; {self.last.app} is in front, not {self._session.app}"
        error.args = (error.message,)
        return error
