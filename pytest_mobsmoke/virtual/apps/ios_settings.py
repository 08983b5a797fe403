"""A few pages of iOS's Settings app, with its bundle id, labels and nesting."""

from pytest_mobsmoke.virtual.apps.settings_page import HOME, SettingsPage
from pytest_mobsmoke.virtual.model.process import App
from pytest_mobsmoke.virtual.model.screen import scrolling
from pytest_mobsmoke.virtual.model.widgets import Rect, Widget

BUNDLE = "com.apple.Preferences"
IOS_VERSION = "18.5"
_ROW = 56

# Each page's rows. A row opens the page of its name, unless it shows a fact or is a switch.
_PAGES = {
    HOME: [
        *("General", "Accessibility", "Action Button", "Camera", "Home Screen & App Library"),
        *("Search", "Siri", "StandBy", "Screen Time", "Privacy & Security", "Game Center"),
        *("iCloud", "Wallet & Apple\xa0Pay", "Passwords", "Apps", "Developer"),
    ],
    "General": ["About", "AutoFill & Passwords", "Dictionary", "Fonts", "Keyboard"],
    "About": ["Name", "iOS Version", "Model Name"],
    "Keyboard": ["Text Replacement", "Auto-Correction", "Smart Punctuation"],
    "Accessibility": ["Display & Text Size", "Motion", "Spoken Content"],
    "Developer": ["Dark Appearance"],
}
_FACTS = {"Name": "iPhone", "iOS Version": IOS_VERSION, "Model Name": "iPhone 14"}
_SWITCHES = {
    "Auto-Correction": "auto_correction",
    "Smart Punctuation": "smart_punctuation",
    "Dark Appearance": "dark",
}


class Page(SettingsPage):
    def build(self) -> list[Widget]:
        rows = [self._row(title) for title in _PAGES.get(self.title, ())]
        return [scrolling(self.list, self.below(1), rows, "", _ROW)]

    def _row(self, title: str) -> Widget:
        row = Widget("row", title)
        right = Rect(self.phone.width - 116, 12, 100, 32)
        if switch := _SWITCHES.get(title):
            row.on_tap = self.toggles(switch)
            row.children = [Widget("switch", title, rect=right, checked=self.is_on(switch))]
        elif title in _FACTS:
            row.children = [Widget("text", _FACTS[title], rect=right)]
        else:
            row.on_tap = self.opens(title)
        return row


def settings() -> App:
    return App(BUNDLE, "Settings", lambda process, _: Page(process), ("App-prefs",))
