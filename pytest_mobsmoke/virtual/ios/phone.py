"""Where an iPhone differs from other phones: navigation bars, the edge swipe, keys and alerts."""

import itertools
import os
from dataclasses import replace
from functools import partial

from pytest_mobsmoke.virtual.apps import ios_settings
from pytest_mobsmoke.virtual.apps.launcher import Placeholder, launcher
from pytest_mobsmoke.virtual.apps.shop import shop
from pytest_mobsmoke.virtual.model import chrome
from pytest_mobsmoke.virtual.model.phone import Phone
from pytest_mobsmoke.virtual.model.process import App, Process
from pytest_mobsmoke.virtual.model.screen import TOP
from pytest_mobsmoke.virtual.model.timing import Delays
from pytest_mobsmoke.virtual.model.touch import Landing, Touchscreen
from pytest_mobsmoke.virtual.model.widgets import Dialog, Gesture, Rect, Widget, Window

POINTS = (390, 844)
PIXELS_PER_POINT = 3
SPRINGBOARD = "com.apple.springboard"
SAFARI = "com.apple.mobilesafari"
NAVIGATION_BAR = "navigation:id/bar"
HIDE_KEY = "Hide keyboard"
_EDGE = 20
# Simulators draw their pids from one Mac, so no two apps have the same, even in two labs.
_PIDS = itertools.count(os.getpid() * 100)
_KEY_NAMES = {"Delete": "delete", "Space": "space", "Done": "return"}


def _apps() -> list[App]:
    safari = App(SAFARI, "Safari", lambda process, _: Placeholder(process), ("http", "https"))
    return [launcher(SPRINGBOARD, " "), shop(), ios_settings.settings(), safari]


class IosPhone(Phone):
    def __init__(self, delays: Delays) -> None:
        super().__init__(delays, _apps, POINTS)

    def reset(self) -> None:
        super().reset()
        self.has_hide_key = True
        self.pids = _PIDS

    @property
    def springboard(self) -> Process:
        return self.processes.get(SPRINGBOARD) or self.spawn(self.launcher)

    def windows(self) -> list[Window]:
        windows = super().windows()
        for position, window in enumerate(windows):
            if window.kind == "app":
                window.root.children += self._navigation_bar()
            elif window.kind == "keyboard":
                self._rename_keys(window.root)
            elif window.dialog:
                windows[position] = chrome.dialog(self, self._alert(window.dialog), self.front)
        return windows

    def _navigation_bar(self) -> list[Widget]:
        stack = self.front.stack
        titled = bool(stack) and isinstance(stack[-1], ios_settings.Page)
        area = Rect(0, chrome.STATUS_BAR_HEIGHT, self.width, TOP - chrome.STATUS_BAR_HEIGHT)
        bar = Widget("group", id=NAVIGATION_BAR, rect=area)
        if len(stack) > 1:
            back = Widget("button", stack[-2].name if titled else "Back", on_tap=self.go_back)
            back.rect = area._replace(width=100)
            bar.children.append(back)
        if titled:
            title = Widget("text", stack[-1].name, rect=area._replace(x=110, width=170))
            bar.children.append(title)
        return [bar] if bar.children else []

    def _rename_keys(self, keyboard: Widget) -> None:
        for key in keyboard.children:
            if key.description == "." and self.has_hide_key:
                key.description = HIDE_KEY
                key.on_tap = partial(setattr, self, "keyboard_up", False)
            key.description = _KEY_NAMES.get(key.description, key.description)

    def _alert(self, dialog: Dialog) -> Dialog:
        """iOS puts the button that cancels first, and words its own questions."""
        buttons = dict(reversed(dialog.buttons.items()))
        if dialog.kind != "permission":
            return replace(dialog, buttons=buttons)
        title = f"“{self.front.app.name}” would like to access the Camera."
        renamed = {label.replace("allow", "Allow"): act for label, act in buttons.items()}
        return replace(dialog, title=title, buttons=renamed)


class IosTouchscreen(Touchscreen):
    def _respond(self, landing: Landing, gesture: Gesture) -> None:
        phone = self._phone
        in_app = landing.window is not None and landing.window.kind == "app"
        from_edge = gesture.x < _EDGE and gesture.dx > phone.width / 2
        if in_app and from_edge and len(phone.front.stack) > 1:
            phone.go_back()
        else:
            super()._respond(landing, gesture)
