"""Points and rectangles, in pixels on Android and points on iOS."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple


class Point(NamedTuple):
    x: float
    y: float


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        """In whole units, with halves rounded up as agent-device does."""
        return Point(
            math.floor(self.x + self.width / 2 + 0.5), math.floor(self.y + self.height / 2 + 0.5)
        )

    def holds(self, point: Point) -> bool:
        return self.x <= point.x <= self.right and self.y <= point.y <= self.bottom

    def overlap(self, other: Rect) -> Rect:
        """The part that both share, which has no area if they are apart."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Rect(x, y, max(0, right - x), max(0, bottom - y))

    def share_in(self, other: Rect) -> float:
        """The fraction of this rectangle that lies inside the other."""
        return self.overlap(other).area / self.area if self.area else 0.0

    def grown(self, margin: float) -> Rect:
        return Rect(
            self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin
        )

    def same_as(self, other: Rect, within: float = 0.5) -> bool:
        return all(abs(mine - theirs) <= within for mine, theirs in zip(self, other, strict=True))


NOWHERE = Rect(0, 0, 0, 0)


def enclosing(rects: Iterable[Rect]) -> Rect:
    solid = [rect for rect in rects if rect.area]
    if not solid:
        return NOWHERE
    x, y = min(rect.x for rect in solid), min(rect.y for rect in solid)
    right, bottom = max(rect.right for rect in solid), max(rect.bottom for rect in solid)
    return Rect(x, y, right - x, bottom - y)
