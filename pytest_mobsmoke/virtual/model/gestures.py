"""Telling a gesture from the paths of its fingers, with Android's thresholds."""

import math
from typing import NamedTuple

from pytest_mobsmoke.virtual.model.widgets import Gesture

TOUCH_SLOP = 8
LONG_PRESS_SECONDS = 0.4
MIN_FLING_SPEED = 50
MAX_FLING_SPEED = 8000
_VELOCITY_WINDOW = 0.1
_RESTED_SECONDS = 0.04
_SHORTEST_SECONDS = 0.001
_FRICTION = 778.0
_DECELERATION = math.log(0.78) / math.log(0.9)


class Sample(NamedTuple):
    seconds: float
    x: float
    y: float


Path = list[Sample]


def recognise(paths: list[Path]) -> Gesture:
    if len(paths) > 1:
        return _two_fingers(paths[0], paths[1])
    (path,) = paths
    first, last = path[0], path[-1]
    seconds = last.seconds - first.seconds
    if all(math.dist(first[1:], sample[1:]) <= TOUCH_SLOP for sample in path):
        kind = "long_press" if seconds >= LONG_PRESS_SECONDS else "tap"
        return Gesture(kind, first.x, first.y, seconds)
    velocity = _release_velocity(path)
    kind = "fling" if math.hypot(*velocity) >= MIN_FLING_SPEED else "swipe"
    return Gesture(kind, first.x, first.y, seconds, 1, last.x - first.x, last.y - first.y, velocity)


def glide(speed: float) -> tuple[float, float]:
    """The distance and the seconds that a list travels after a fling, as OverScroller has them."""
    if abs(speed) < MIN_FLING_SPEED:
        return 0.0, 0.0
    strength = math.log(0.35 * min(abs(speed), MAX_FLING_SPEED) / _FRICTION)
    distance = _FRICTION * math.exp(_DECELERATION / (_DECELERATION - 1) * strength)
    return math.copysign(distance, speed), math.exp(strength / (_DECELERATION - 1))


def _release_velocity(path: Path) -> tuple[float, float]:
    last = path[-1]
    resting_since = last
    for sample in reversed(path):
        if math.dist(sample[1:], last[1:]) > 1:
            break
        resting_since = sample
    if last.seconds - resting_since.seconds >= _RESTED_SECONDS:
        return 0.0, 0.0
    recent = [sample for sample in path if last.seconds - sample.seconds <= _VELOCITY_WINDOW]
    start, middle = min(recent[0], path[-2]), recent[len(recent) // 2]
    velocity = _velocity(start, last)
    if start.seconds + _SHORTEST_SECONDS < middle.seconds < last.seconds - _SHORTEST_SECONDS:
        # Android fits a parabola, so a finger that slows to a stop does not fling.
        velocity += _velocity(middle, last) - _velocity(start, middle)
    return velocity.real, velocity.imag


def _velocity(start: Sample, end: Sample) -> complex:
    seconds = max(end.seconds - start.seconds, _SHORTEST_SECONDS)
    return complex(end.x - start.x, end.y - start.y) / seconds


def _two_fingers(one: Path, other: Path) -> Gesture:
    before, after = (complex(*other[at][1:]) - complex(*one[at][1:]) for at in (0, -1))
    start, end = ((complex(*other[at][1:]) + complex(*one[at][1:])) / 2 for at in (0, -1))
    change = after / before if before else complex(1)
    scale, degrees = abs(change), math.degrees(math.atan2(change.imag, change.real))
    kind = "pinch" if abs(scale - 1) > 0.1 else "rotate" if abs(degrees) > 10 else "pan"
    moved = end - start
    seconds = one[-1].seconds - one[0].seconds
    return Gesture(
        kind, start.real, start.imag, seconds, 2, moved.real, moved.imag, (0, 0), scale, degrees
    )
