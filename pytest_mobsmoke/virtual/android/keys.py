"""Android's key codes, and what they do to the model."""

import string

from pytest_mobsmoke.virtual.model.phone import Phone

META_CTRL = 0x1000
CODES = {
    "HOME": 3,
    "BACK": 4,
    "POWER": 26,
    "TAB": 61,
    "SPACE": 62,
    "ENTER": 66,
    "DEL": 67,
    "MENU": 82,
    "ESCAPE": 111,
    "MOVE_END": 123,
    "APP_SWITCH": 187,
    "SLEEP": 223,
    "WAKEUP": 224,
    "PASTE": 279,
    **{digit: 7 + place for place, digit in enumerate(string.digits)},
    **{letter: 29 + place for place, letter in enumerate(string.ascii_uppercase)},
}
_NAMES = {code: name.lower() for name, code in CODES.items()}
_MODEL_NAMES = {"del": "delete", "wakeup": "wake", "space": " "}
_WITH_CTRL = {"a": "select_all", "v": "paste"}


def press_code(phone: Phone, code: int, meta: int = 0) -> None:
    name = _NAMES.get(code, f"code {code}")
    name = (
        _WITH_CTRL.get(name, f"ctrl+{name}") if meta & META_CTRL else _MODEL_NAMES.get(name, name)
    )
    if len(name) == 1:
        phone.enter_text(name)
    else:
        phone.press(name)
