"""Shop screens that involve the system: dialogs, permissions and device settings."""

from pytest_mobsmoke.virtual.model.screen import Screen, button, text
from pytest_mobsmoke.virtual.model.widgets import Dialog, Rect, Widget

_SWITCHES = ("wifi", "bluetooth", "airplane", "mobile_data", "location", "dark")


class Dialogs(Screen):
    def setup(self) -> None:
        opener = {"alert": self._alert, "permission": self._ask}.get(self.query.get("show", ""))
        if opener:
            # The screen is not up yet, and coming up closes dialogs.
            self.process.post(opener, max(1, self.number("ms", 1)) / 1000)

    def build(self) -> list[Widget]:
        return self.column(
            text("Dialogs", "title"),
            button("Show alert", self._alert),
            button("Use camera", self._ask),
            self.status_line(),
        )

    def _alert(self) -> None:
        self.process.dialog = Dialog(
            "alert",
            "Empty the cart?",
            {"OK": self.says("Accepted"), "Cancel": self.says("Cancelled")},
            "This cannot be undone.",
        )

    def _ask(self) -> None:
        if "camera" in self.process.app.granted:
            self._grant()
            return
        self.process.dialog = Dialog(
            "permission",
            "Allow Shop to take pictures and record video?",
            {"Allow": self._grant, "Don’t allow": self.says("Camera denied")},
        )

    def _grant(self) -> None:
        self.process.app.granted.add("camera")
        self.status = "Camera allowed"


class About(Screen):
    """What the app can see of its device, its launch and its own data."""

    def build(self) -> list[Widget]:
        phone, app = self.phone, self.process.app
        facts = {name: "on" if phone.switches.get(name) else "off" for name in _SWITCHES} | {
            "font_scale": f"{phone.font_scale:g}",
            "orientation": "landscape" if phone.rotation % 2 else "portrait",
            "clipboard": phone.clipboard,
            "granted": " ".join(sorted(app.granted)) or "none",
            "arguments": " ".join(self.process.arguments) or "none",
            "query": " ".join(f"{key}={value}" for key, value in self.query.items()) or "none",
            "opens": app.data.get("opens", 0),
            "account": app.data.get("email", "none"),
        }
        lines = [text("About", "title"), *(text(f"{k}: {v}", k) for k, v in facts.items())]
        for position, line in enumerate(lines):
            line.rect = Rect(16, 32 + position * 21, phone.width - 32, 21)
        return lines


LINKS: dict[str, type[Screen]] = {"dialogs": Dialogs, "about": About}
