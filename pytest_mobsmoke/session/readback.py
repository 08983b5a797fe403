"""Whether a field's text is a fair rendering of what was entered."""

from __future__ import annotations

import unicodedata
from typing import Literal

from pytest_mobsmoke.screen.tree import Node
from pytest_mobsmoke.screen.wording import spellings

# `lost`: the field kept its old text or dropped characters, so entering it again may help.
Verdict = Literal["taken", "empty", "lost", "different"]

_MASKS = set("•●·*")
_NUMBER_SEPARATORS = str.maketrans("", "", "-()/")


def judge(text: str, old: str, field: Node, platform: str) -> Verdict:
    seen = field.value
    if not seen.strip():
        return "empty" if text.strip() else "taken"
    forms = [_squeeze(form) for form in spellings(text, platform)]
    if _squeeze(seen) in forms:
        return "taken"
    masks = set(seen) & _MASKS - set(text)
    if field.password or masks == set(seen):
        utf16_length = len(text.encode("utf-16-le", "surrogatepass")) // 2
        if len(seen) in (len(text), utf16_length):
            return "taken"
        return "lost" if seen == old or len(seen) < len(text) else "different"
    if any(_is_reformatted(form, _squeeze(seen), _squeeze(old)) for form in forms):
        return "taken"
    if seen == old or any(_is_part(_squeeze(seen), form) for form in forms):
        return "lost"
    return "taken" if masks or not text else "different"


def _is_reformatted(text: str, seen: str, old: str) -> bool:
    """As `(555) 010-0100` is of `555-0100100`, and `$5.00` of `5`."""
    if not text or (old and seen in (old + text, text + old)):
        return False
    if not any(map(str.isalpha, text)):
        text, seen, old = (part.translate(_NUMBER_SEPARATORS) for part in (text, seen, old))
    if seen == old:
        return _letters_and_digits(seen) == _letters_and_digits(text) and _is_part(text, seen)
    return _is_part(text, seen)


def _squeeze(text: str) -> str:
    """Without what keyboards and fields change freely: spaces, case and the style of quotes."""
    plain = unicodedata.normalize("NFC", text).translate(str.maketrans("‘’“”", "''\"\""))
    return "".join(plain.lower().split())


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _is_part(part: str, whole: str) -> bool:
    remaining = iter(whole)
    return all(character in remaining for character in part)
