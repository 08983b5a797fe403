"""A point in time that several calls share."""

import time


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._ends = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._ends - time.monotonic())

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self._ends

    def extend(self, seconds: float) -> None:
        self._ends += seconds

    def socket_timeout(self) -> float:
        """What is left, for `settimeout`, which would take zero to mean non-blocking."""
        if left := self.remaining:
            return left
        raise TimeoutError(f"no answer within {self.seconds:g} s")


def sleep_until(moment: float) -> None:
    """Sleep until `time.monotonic()` reaches the moment, which may have passed."""
    if (left := moment - time.monotonic()) > 0:
        time.sleep(left)
