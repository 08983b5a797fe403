"""What the pages of both platforms' Settings apps have in common."""

from functools import partial

from pytest_mobsmoke.virtual.model.screen import Screen
from pytest_mobsmoke.virtual.model.widgets import Action, Scroller

HOME = "Settings"


class SettingsPage(Screen):
    def setup(self) -> None:
        self.title = self.query.get("page", HOME)
        self.list = Scroller()

    @property
    def name(self) -> str:
        return self.title

    def is_on(self, switch: str) -> bool:
        return self.phone.switches.get(switch, False)

    def toggles(self, switch: str) -> Action:
        return partial(self.phone.switches.update, {switch: not self.is_on(switch)})

    def opens(self, title: str) -> Action:
        return lambda: self.process.push(type(self)(self.process, {"page": title}))
