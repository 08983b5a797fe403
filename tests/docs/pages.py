"""The manual's pages, and the examples in them."""

import re
import textwrap
from dataclasses import dataclass, field

from tests.support.needs import ROOT

README = ROOT / "README.md"
PAGES = [README, ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]

_FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
_VARYING = {
    r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d": "DATE",
    r"\b\d+(\.\d+)? ?m?s\b": "TIME",
    r"(?i)\bpid:? \d+": "PID",
    r"\b[0-9a-f]{16,}\b": "ID",
    r"127\.0\.0\.1:\d+": "ADDRESS",
    r"(?<!\S)/[\w./-]+": "PATH",
    r"(?m)^=+ | =+$": "=",  # The rule around a time is as long as that leaves room for.
    r"(?m) +$": "",
}


@dataclass
class Command:
    line: str
    shown: list[str] = field(default_factory=list)


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    """The language and text of each fenced block."""
    return [(language, textwrap.dedent(text)) for _, language, text in _FENCE.findall(read(page))]


def examples(language, pages=PAGES):
    return [text for page in pages for each, text in blocks(page) if each == language]


def commands(language, text):
    """Each line of an `sh` block, or each `$` line of a `console` block with the output below."""
    found = []
    for line in text.replace("\\\n", "").splitlines():
        if language == "sh" or line.startswith("$ "):
            found.append(Command(line.removeprefix("$ ")))
        else:
            found[-1].shown.append(line)
    return [each for each in found if each.line]


def shows(shown, printed):
    """Whether the lines are the whole of what was printed. A line `...` stands for any lines."""
    lines = _steady("\n".join(shown)).splitlines()
    pattern = "".join(r"(.*\n)*" if line == "..." else re.escape(line) + r"\n" for line in lines)
    return bool(re.fullmatch(pattern, _steady(printed)))


def _steady(text):
    for pattern, name in _VARYING.items():
        text = re.sub(pattern, name, text)
    return text
