"""The home screen, and the stand-in for an app that a test installs."""

from functools import partial

from pytest_mobsmoke.virtual.model.process import App
from pytest_mobsmoke.virtual.model.screen import Screen, button, text
from pytest_mobsmoke.virtual.model.widgets import Rect, Widget


class Home(Screen):
    def build(self) -> list[Widget]:
        apps = (app for app in self.phone.apps.values() if app is not self.phone.launcher)
        width = self.phone.width / 4
        return [
            Widget(
                "text",
                app.name,
                rect=Rect(place % 4 * width, 80 + place // 4 * 96, width, 96),
                description=app.name,
                on_tap=partial(self.phone.launch, app),
            )
            for place, app in enumerate(apps)
        ]


class Placeholder(Screen):
    def build(self) -> list[Widget]:
        name = self.process.app.name
        return self.column(text(name), button("Hello", self.says("Hi")), self.status_line())


def launcher(package: str, name: str, activity: str = "") -> App:
    return App(package, name, lambda process, _: Home(process), activity=activity)


def placeholder(package: str) -> App:
    name = package.rpartition(".")[2].capitalize()
    return App(package, name, lambda process, _: Placeholder(process))
