"""The selector language: `role=button label="Sign in" || id=submit`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.text import did_you_mean
from pytest_mobsmoke.screen.tree import Node, Screen
from pytest_mobsmoke.screen.wording import normalise, spellings

MAX_LENGTH = 10_000

_FIELDS: dict[str, Callable[[Node], tuple[str, ...]]] = {
    "id": lambda node: (node.id,),
    "label": lambda node: (node.label,),
    "value": lambda node: (node.value,),
    "text": lambda node: (node.first_text,),
    "role": lambda node: node.traits[:2],
    # These two are for desktops: valid, and never set.
    "appname": lambda node: ("",),
    "windowtitle": lambda node: ("",),
}
_STATES: dict[str, Callable[[Node], bool]] = {
    "visible": lambda node: node.rect.area > 0,
    "hidden": lambda node: not node.rect.area,
    "editable": lambda node: node.editable,
    "enabled": lambda node: node.enabled,
    "selected": lambda node: node.selected,
    "focused": lambda node: node.focused,
    "hittable": lambda node: node.hittable,
}
KEYS = (*_FIELDS, *_STATES)

_TOKEN = re.compile(
    r"""\|\| | (?: "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' | \\["'\\] | (?!\|\|)[^\s\ufeff"'] )++
        | (?P<unclosed>["'])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\(?:(["'\\/bfnrt])|u([0-9a-fA-F]{4}))""")
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_CURLY = re.compile("(?:^|[=\\s])[“”„‘’]")


class Term(NamedTuple):
    key: str
    value: str | bool

    def __str__(self) -> str:
        return f"{self.key}={json.dumps(self.value, ensure_ascii=False)}"


@dataclass(frozen=True, slots=True)
class Selector:
    text: str
    alternatives: tuple[tuple[Term, ...], ...]

    def __str__(self) -> str:
        return self.text

    def candidates(self, screen: Screen) -> Iterator[list[Node]]:
        """The matches of each alternative that has any.

        Looser readings count only if no alternative matches as written, so that they cannot
        change what a selector finds under agent-device.
        """
        for loose in (False, True):
            found = False
            for terms in self.alternatives:
                nodes = screen.nodes
                for term in terms:
                    nodes = _keep(nodes, term, screen.platform, loose)
                if nodes:
                    found = True
                    yield nodes
            if found:
                return

    def matches(self, screen: Screen) -> list[Node]:
        return next(self.candidates(screen), [])


def _keep(nodes: list[Node], term: Term, platform: str, loose: bool) -> list[Node]:
    if isinstance(term.value, bool):
        state = _STATES[term.key]
        return [node for node in nodes if state(node) == term.value]
    wanted = {normalise(form) for form in spellings(term.value, platform)}
    read = _FIELDS[term.key]
    if loose and term.key == "id":
        read = _loose_ids
    elif loose and platform == "ios" and term.key != "role":
        read = _LOOSE_IOS_FIELDS.get(term.key, read)
    return [node for node in nodes if not wanted.isdisjoint(map(normalise, read(node)))]


def _loose_ids(node: Node) -> tuple[str, ...]:
    return node.id, node.loose_id or node.id


def borrowed_label(node: Node, *, any_type: bool = False) -> str:
    """agent-device labels an iOS element by its value, or by the text inside it.

    Only controls borrow from inside, unless asked, or a selector would match every wrapper.
    """
    if own := node.label or node.value or node.hint:
        return own
    inner = node.descendants() if any_type or node.traits.control else ()
    texts = (part.label or part.value for part in inner if part.depth <= node.depth + 4)
    return next(filter(None, texts), "")


_LOOSE_IOS_FIELDS: dict[str, Callable[[Node], tuple[str, ...]]] = {
    "label": lambda node: (borrowed_label(node),),
    "text": lambda node: (borrowed_label(node) or node.id,),
    "value": lambda node: (node.value or node.hint,),
}


def parse_selector(text: str) -> Selector:
    if len(text) > MAX_LENGTH:
        raise InvalidArgsError(f"a selector may have at most {MAX_LENGTH:,} characters")
    alternatives: list[list[Term]] = [[]]
    for token in _TOKEN.finditer(text):
        if token["unclosed"]:
            raise _invalid(text, "a quote is never closed", 'Quote the value: label="Don\'t".')
        if token[0] == "||":
            alternatives.append([])
        else:
            alternatives[-1].append(_parse_term(token[0], text))
    if not all(alternatives):
        problem = "it is empty" if len(alternatives) == 1 else "one side of `||` is empty"
        raise _invalid(text, problem, 'A selector looks like id=submit or label="Sign in".')
    return Selector(text.strip(), tuple(map(tuple, alternatives)))


def _parse_term(token: str, text: str) -> Term:
    name, equals, raw = token.partition("=")
    key = name.lower()
    if key not in KEYS:
        if equals:
            hint = did_you_mean(key, KEYS) or f"The keys are {', '.join(KEYS)}."
            raise _invalid(text, f"unknown key `{name}`", hint)
        hint = 'Write key=value, and quote a value that has spaces: label="Sign in".'
        raise _invalid(text, f"`{token}` is not a term", hint)
    value = _unquote(raw)
    if key in _STATES:
        if equals and value.lower() not in ("true", "false"):
            raise _invalid(text, f"`{key}` is true or false")
        return Term(key, value.lower() != "false")
    if not raw:
        raise _invalid(text, f"`{key}` has no value", f'{key}="" matches elements without one.')
    return Term(key, value)


def _unquote(raw: str) -> str:
    if len(raw) < 2 or raw[0] not in "\"'" or raw[-1] != raw[0]:
        return raw

    def decode(escape: re.Match[str]) -> str:
        return chr(int(escape[2], 16)) if escape[2] else _ESCAPED.get(escape[1], escape[1])

    # Going through UTF-16 joins the escaped halves of an emoji.
    units = _ESCAPE.sub(decode, raw[1:-1]).encode("utf-16", "surrogatepass")
    return units.decode("utf-16", "surrogatepass")


def curly_quote_hint(text: str) -> str:
    return 'Curly quotes do not quote anything: use straight ones (").' * bool(_CURLY.search(text))


def _invalid(text: str, problem: str, hint: str = "") -> InvalidArgsError:
    message = f"invalid selector `{text}`: {problem}"
    return InvalidArgsError(message, hint=curly_quote_hint(text) or hint, reason="invalid_selector")


def looks_like_term(word: str) -> bool:
    return word.strip() == "||" or word.partition("=")[0].strip().lower() in KEYS


def selector_from(selector: str | Selector | None = None, /, **terms: str | bool) -> Selector:
    """From a selector's text, from keywords such as `label="Pay"`, or from both."""
    if isinstance(selector, str):
        selector = parse_selector(selector)
    if selector and not terms:
        return selector
    if unset := [key for key, value in terms.items() if value is None]:
        raise InvalidArgsError(f"the selector's `{unset[0]}` is None")
    extra = [
        Term(key, value if isinstance(value, bool) else str(value)) for key, value in terms.items()
    ]
    alternatives = selector.alternatives if selector else ((),)
    return parse_selector(" || ".join(" ".join(map(str, (*own, *extra))) for own in alternatives))
