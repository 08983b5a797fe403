"""Shop screens that move, or that watch fingers move. They move on every profile."""

import math

from pytest_mobsmoke.virtual.model.screen import Screen, button, text
from pytest_mobsmoke.virtual.model.widgets import Gesture, Widget


def _stopwatch(screen: Screen) -> Widget:
    return text(f"{screen.age:.6f} s", "timer")


class Timer(Screen):
    def build(self) -> list[Widget]:
        stop = button("Stop", self.says("Stopped"), "stop")
        return self.column(text("Timer", "title"), _stopwatch(self), stop, self.status_line())


class Sliding(Screen):
    """`Accept` rises over a decoy, which takes any tap aimed at where it was."""

    def build(self) -> list[Widget]:
        title, status, accept = self.column(
            text("Offer", "title"), self.status_line(), button("Accept", self.says("Accepted"))
        )
        decoy = Widget("image", id="decoy", rect=self.below(3), on_tap=self.says("Missed"))
        left = max(0.0, 1 - self.age * 1000 / max(1, self.number("ms", 800)))
        return [title, status, decoy, accept.shift(0, left * self.phone.height * 0.6)]


class Pulsing(Screen):
    def build(self) -> list[Widget]:
        title, status, buy = self.column(
            text("Sale", "title"), self.status_line(), button("Buy", self.says("Bought"))
        )
        inset = 30 + 30 * math.sin(self.age * 9)
        buy.rect = buy.rect._replace(x=buy.rect.x + inset, width=buy.rect.width - 2 * inset)
        return [title, status, buy]


class Wizard(Screen):
    """Each page comes `ms` after its `Next`, and a second tap on the old page is wasted."""

    def setup(self) -> None:
        self.page = 1
        self.loading = False

    @property
    def name(self) -> str:
        return f"Wizard{self.page}"

    def build(self) -> list[Widget]:
        if self.page > 2:
            return self.column(text("All done", "title"), _stopwatch(self))
        title = text(f"Step {self.page}", "title")
        return self.column(title, _stopwatch(self), button("Next", self._next, "next"))

    def _next(self) -> None:
        if not self.loading:
            self.loading = True
            self.process.post(self._turn, self.number("ms", 1000) / 1000)

    def _turn(self) -> None:
        self.page += 1
        self.loading = False


class Loading(Screen):
    def build(self) -> list[Widget]:
        if self.age * 1000 < self.number("ms", 1000):
            return self.column(text("Report", "title"), text("Please wait", "spinner"))
        done = button("Continue", self.says("Continued"))
        return self.column(text("Report", "title"), text("Loaded"), done, self.status_line())


class Presses(Screen):
    def setup(self) -> None:
        self.taps = 0

    def build(self) -> list[Widget]:
        target = button("Press me", self.says("Tapped"), "target")
        target.on_long_press = self.says("Long pressed")
        target.on_double_tap = self.says("Double tapped")
        return self.column(
            text("Presses", "title"),
            target,
            self.status_line(),
            button("Add one", self._count, "add"),
            text(f"Count: {self.taps}", "count"),
        )

    def _count(self) -> None:
        self.taps += 1


class Pad(Screen):
    def setup(self) -> None:
        self.status = "nothing yet"
        self.detail = ""

    def build(self) -> list[Widget]:
        pad = Widget("image", id="pad", rect=self.phone.bounds, description="Pad")
        pad.on_gesture = self._receive
        lines = text("Gestures", "title"), self.status_line(), text(self.detail, "detail")
        return [pad, *self.column(*lines)]

    def _receive(self, gesture: Gesture) -> None:
        manner = {
            "swipe": gesture.direction,
            "fling": gesture.direction,
            "pan": gesture.direction,
            "pinch": "out" if gesture.scale > 1 else "in",
            "rotate": "clockwise" if gesture.degrees > 0 else "anticlockwise",
        }
        self.status = f"{gesture.kind.replace('_', ' ')} {manner.get(gesture.kind, '')}".strip()
        dx, dy = (round(length * self.phone.scale) for length in (gesture.dx, gesture.dy))
        self.detail = (
            f"fingers={gesture.fingers} dx={dx} dy={dy} "
            f"scale={gesture.scale:.1f} degrees={round(gesture.degrees)}"
        )


LINKS: dict[str, type[Screen]] = {
    "timer": Timer,
    "sliding": Sliding,
    "pulsing": Pulsing,
    "wizard": Wizard,
    "loading": Loading,
    "presses": Presses,
    "gestures": Pad,
}
