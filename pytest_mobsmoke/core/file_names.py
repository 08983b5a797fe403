"""Names for the files that we write, made from any text."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterator

_NAME_BYTES = 80
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def safe_name(text: str) -> str:
    """One path component that every file system, archive and URL can hold."""
    name = re.sub(r"(?:[^\w.]|\.{2,})+", "-", unicodedata.normalize("NFC", text)).strip(".-")
    raw = name.encode()
    if len(raw) > _NAME_BYTES:
        half = _NAME_BYTES // 2
        name = (raw[: half - 1] + b"-" + raw[-half:]).decode(errors="ignore")
    return f"_{name}" if not name or _RESERVED_ON_WINDOWS.match(name) else name


def numbered(stem: str, suffix: str = "") -> Iterator[str]:
    """Names to try in turn: `log.txt`, `log-2.txt`, and so on."""
    yield stem + suffix
    yield from (f"{stem}-{number}{suffix}" for number in itertools.count(2))
