"""Which of the coming requests a planted fault strikes."""

from pytest_mobsmoke.virtual.errors import LabError

ALWAYS = -1


class Turns:
    def __init__(self, nth: int, times: int) -> None:
        if nth < 1 or times < ALWAYS:
            raise LabError(f"nth counts from 1, and times from 0, or is {ALWAYS} for no end")
        self._spared, self._left = nth - 1, times

    def take(self) -> bool:
        """Counts one request, and says whether it is struck."""
        if self._spared:
            self._spared -= 1
            return False
        if self._left > 0:
            self._left -= 1
            return True
        return self._left == ALWAYS
