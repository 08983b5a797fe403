"""How text from a flow is compared with text on a screen."""

from __future__ import annotations

import re
import unicodedata

# uiautomator2 writes a dot for each UTF-16 unit that it takes to be unfit for XML.
_TWO_DOTS = re.compile("[\U00010000-\U0010ffff]")
_ONE_DOT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufdd0-\ufddf]")


def tidy(text: str) -> str:
    """With accents composed, and whitespace trimmed and collapsed."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\ufeff", " ")
    return " ".join(text.split())


def normalise(text: str) -> str:
    return tidy(text).lower() if text else ""


def spellings(text: str, platform: str) -> set[str]:
    """The ways in which this text can come back in the platform's tree."""
    if platform != "android":
        return {text}
    return {text, _ONE_DOT.sub(".", _TWO_DOTS.sub("..", text))}


def same_text(expected: str, seen: str, platform: str) -> bool:
    """Equal with case, apart from the ends, the composition of accents and folded emoji."""
    seen = unicodedata.normalize("NFC", seen.strip())
    return seen in spellings(unicodedata.normalize("NFC", expected.strip()), platform)
