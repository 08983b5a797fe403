"""Shop screens on which the app misbehaves."""

from functools import partial

from pytest_mobsmoke.virtual.model.screen import Screen, button, text
from pytest_mobsmoke.virtual.model.widgets import Rect, Widget

SCRIPT_ERROR = "TypeError: Cannot read property 'total' of undefined"
LEAK_KB = 50 * 1024


class Faults(Screen):
    def build(self) -> list[Widget]:
        process = self.process
        return self.column(
            text("Faults", "title"),
            button("Crash", process.crash),
            button("Crash later", partial(process.after, 0.1, process.crash)),
            button("Crash and restart", partial(process.crash, restart=True)),
            button("Native crash", process.crash_natively),
            button("Freeze", process.freeze),
            button("Exit", partial(process.end, "exit")),
            button("Lose store", self._lose_store),
            button("Harmless"),
        )

    def _lose_store(self) -> None:
        self.process.stores["cart"]["lost"] += 1


class MoreFaults(Screen):
    def build(self) -> list[Widget]:
        process = self.process
        seconds = self.number("ms", 2000) / 1000
        script_crash = partial(
            process.crash,
            f"{SCRIPT_ERROR}, stack:\nCheckout@1:4312\nrenderWithHooks@1:9120",
            "com.facebook.react.common.JavascriptException",
        )
        dart_error = (
            "[ERROR:flutter/runtime/dart_vm_initializer.cc(40)] Unhandled Exception: no cart"
        )
        return self.column(
            text("More faults", "title"),
            button("Crash much later", partial(process.after, seconds, process.crash)),
            button("Hiccup", partial(process.freeze, seconds)),
            button("Script error", self._script_error),
            button("Script crash", script_crash),
            button("Flutter error", partial(process.log, "flutter", dart_error)),
            button("Leak", self._leak),
            button("Stutter", partial(self._animate, janky=90)),
            button("Animate", partial(self._animate, janky=0)),
        )

    def _script_error(self) -> None:
        self.process.log("ReactNativeJS", SCRIPT_ERROR)
        self.process.show([*self.process.stack, RedBox(self.process)])

    def _leak(self) -> None:
        self.process.memory_kb += LEAK_KB

    def _animate(self, janky: int) -> None:
        self.process.frames += 120
        self.process.janky_frames += janky


class RedBox(Screen):
    """React Native's native error screen, with the ids of its Android layout."""

    def build(self) -> list[Widget]:
        prefix = f"{self.process.app.package}:id/"
        trace = self.column(
            text(SCRIPT_ERROR, f"{prefix}catalyst_redbox_title"),
            text("Checkout", f"{prefix}rn_frame_method"),
            text("Checkout.tsx:42:17", f"{prefix}rn_frame_file"),
        )
        width, top = self.phone.width / 2, self.phone.height - 72
        dismiss = button("DISMISS\n(ESC)", self._dismiss, f"{prefix}rn_redbox_dismiss_button")
        reload = button("RELOAD\n(R,\xa0R)", self._dismiss, f"{prefix}rn_redbox_reload_button")
        dismiss.rect, reload.rect = Rect(0, top, width, 56), Rect(width, top, width, 56)
        area = Rect(0, 24, self.phone.width, top - 24)
        stack = Widget("list", id=f"{prefix}rn_redbox_stack", rect=area, children=trace)
        return [stack, dismiss, reload]

    def _dismiss(self) -> None:
        process = self.process
        process.show(process.stack[:-1] or [process.app.route(process, None)])


class Flaky(Screen):
    """Goes wrong on the first `times` visits to one `key`, whatever is relaunched or cleared."""

    def setup(self) -> None:
        key = f"flaky {self.query.get('key', '')}"
        self.phone.backend[key] = self.phone.backend.get(key, 0) + 1
        self.broken = self.phone.backend[key] <= self.number("times", 1)

    def build(self) -> list[Widget]:
        return self.column(
            text("Flaky", "title"),
            text("Server busy" if self.broken else "Ready", "state"),
            button("Crash once", self.process.crash if self.broken else None),
        )


LINKS: dict[str, type[Screen]] = {
    "faults": Faults,
    "more-faults": MoreFaults,
    "redbox": RedBox,
    "flaky": Flaky,
}
