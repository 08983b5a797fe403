"""A few pages of Android's Settings app, with its package, ids, labels and nesting."""

from pytest_mobsmoke.virtual.apps.settings_page import HOME, SettingsPage
from pytest_mobsmoke.virtual.model.process import App
from pytest_mobsmoke.virtual.model.screen import scrolling
from pytest_mobsmoke.virtual.model.widgets import Rect, Widget

PACKAGE = "com.android.settings"
_ID = f"{PACKAGE}:id/"
_ROW = 80

# Each page's rows, as title and summary. A row whose title is a page opens it.
_PAGES = {
    HOME: {
        "Network & internet": "Mobile, Wi‑Fi, hotspot",
        "Connected devices": "Bluetooth, pairing",
        "Apps": "Assistant, recent apps, default apps",
        "Notifications": "Notification history, conversations",
        "Battery": "100%",
        "Storage": "52% used - 3.84 GB free",
        "Sound & vibration": "Volume, haptics, Do Not Disturb",
        "Display": "Dark theme, font size, brightness",
        "Wallpaper & style": "Colors, themed icons, app grid",
        "Accessibility": "Display, interaction, audio",
        "Security & privacy": "App security, device lock, permissions",
        "Location": "On - 3 apps have access to location",
        "Passwords & accounts": "Saved passwords, autofill, synced accounts",
        "System": "Languages, gestures, time, backup",
        "About emulated device": "sdk_gphone64_x86_64",
    },
    "Network & internet": {
        "Internet": "AndroidWifi",
        "SIMs": "T-Mobile",
        "Airplane mode": "",
        "Hotspot & tethering": "Off",
        "Data Saver": "Off",
        "VPN": "None",
        "Private DNS": "Automatic",
    },
    "Internet": {"Wi-Fi": "", "Network preferences": "Wi‑Fi turns back on automatically"},
    "Connected devices": {"Pair new device": "", "Connection preferences": "Bluetooth"},
    "Apps": {"Default apps": "Chrome, Phone, and Messages", "Special app access": ""},
    "Notifications": {"App notifications": "", "Notification history": ""},
    "Battery": {"Battery usage": "", "Battery Saver": "Off", "Battery percentage": ""},
    "Display": {"Brightness level": "83%", "Screen timeout": "", "Dark theme": ""},
    "Location": {"Use location": "", "Location services": ""},
    "System": {"Languages": "", "Keyboard": "Gboard", "Date & time": "", "Reset options": ""},
    "About emulated device": {"Device name": "sdk_gphone64_x86_64", "Android version": "15"},
}
_SWITCHES = {
    "Airplane mode": "airplane",
    "Wi-Fi": "wifi",
    "Dark theme": "dark",
    "Use location": "location",
}


class Page(SettingsPage):
    def build(self) -> list[Widget]:
        rows = [self._row(*row) for row in _PAGES.get(self.title, {}).items()]
        rows_view = scrolling(self.list, self.below(2), rows, f"{_ID}recycler_view", _ROW)
        return [*self._header(), rows_view]

    def _header(self) -> list[Widget]:
        if self.title == HOME:
            title, search = self.column(
                Widget("text", HOME, f"{_ID}homepage_title"),
                Widget("group", id=f"{_ID}search_action_bar", on_tap=self.says("")),
            )
            hint = Widget("text", "Search settings", f"{_ID}search_action_bar_title", search.rect)
            search.children = [hint]
            return [title, search]
        up = Widget("image", description="Navigate up", on_tap=self.phone.go_back)
        up.rect, up.android_class = Rect(0, 56, 56, 56), "android.widget.ImageButton"
        bar = Widget("group", id=f"{_ID}collapsing_toolbar", description=self.title, children=[up])
        bar.rect = Rect(0, 24, self.phone.width, self.row(2).y - 24)
        return [bar]

    def _row(self, title: str, summary: str) -> Widget:
        width = self.phone.width - 96
        lines = [Widget("text", title, "android:id/title", Rect(24, 14, width, 28))]
        if summary:
            lines.append(Widget("text", summary, "android:id/summary", Rect(24, 42, width, 22)))
        block = Widget("group", rect=Rect(24, 0, width, _ROW), children=lines)
        block.android_class = "android.widget.RelativeLayout"
        row = Widget("row", children=[block], android_class="android.widget.LinearLayout")
        if switch := _SWITCHES.get(title):
            on = self.is_on(switch)
            place = Rect(width + 24, 16, 56, 48)
            row.children.append(Widget("switch", "", "android:id/switch_widget", place, checked=on))
            row.on_tap = self.toggles(switch)
        else:
            row.on_tap = self.opens(title)
        return row


def settings() -> App:
    return App(PACKAGE, "Settings", lambda process, _: Page(process), activity=".Settings")
