"""Checks on a step's words that several verbs share. None needs a device."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.screen.geometry import Point
from pytest_mobsmoke.script.numbers import is_number, to_number
from pytest_mobsmoke.script.step import Step

_FARTHEST = 100_000
_LONGEST_WAIT_MS = 24 * 3600 * 1000


def misuse(problem: str, usage: str) -> InvalidArgsError:
    return InvalidArgsError(problem, hint=f"Write `{usage}`.")


def number(word: str, name: str, low: float = -_FARTHEST, high: float = _FARTHEST) -> float:
    value = to_number(word)
    if value is None:
        raise InvalidArgsError(f"{name} must be a number, not `{word}`")
    if not low <= value <= high:
        raise InvalidArgsError(f"{name} must be from {low:.10g} to {high:.10g}, not {word}")
    return value


def int_flag(step: Step, key: str, default: int, low: int, high: int) -> int:
    name = "--" + key.replace("_", "-")
    return math.floor(number(str(step.flags.get(key, default)), name, low, high))


def point(words: Sequence[str]) -> Point:
    return Point(number(words[0], "x", 0), number(words[1], "y", 0))


def is_point(words: Sequence[str]) -> bool:
    return len(words) >= 2 and is_number(words[0]) and is_number(words[1])


def seconds(word: str, name: str) -> float:
    """From milliseconds."""
    return number(word, name, 0, _LONGEST_WAIT_MS) / 1000


def split_timeout(words: Sequence[str], default: float) -> tuple[Sequence[str], float]:
    """A numeric last word is always the timeout."""
    if words and is_number(words[-1]):
        return words[:-1], seconds(words[-1], "the timeout")
    return words, default
