"""Elements and screens in words, and in selectors that are ready to paste."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_mobsmoke.core.records import NearMatch
from pytest_mobsmoke.core.text import printable
from pytest_mobsmoke.screen import reach
from pytest_mobsmoke.screen.resolve import touch_options
from pytest_mobsmoke.screen.selector import Selector, Term
from pytest_mobsmoke.screen.tree import Node, Screen
from pytest_mobsmoke.screen.wording import normalise, tidy

_LONGEST_IN_SELECTOR = 200
_MOST_NEAR = 3
_MOST_LINES = 25


def shown_text(node: Node) -> str:
    """The label or value, unless it may be a password. It is never cut, so masking still works."""
    if node.password and node.value:
        return "" if node.label == node.value else tidy(node.label)
    return tidy(node.label or node.value or node.hint)


def describe(node: Node) -> str:
    """Such as `button "Pay" id=com.example:id/pay`."""
    words = [node.role or "element"]
    if text := shown_text(node):
        words.append(json.dumps(text, ensure_ascii=False))
    if node.id:
        words.append(f"id={node.id}")
    return printable(" ".join(words))


def describe_dialog(screen: Screen) -> str:
    """Such as `a dialog of android ("Pixel Launcher isn't responding")`, or nothing."""
    if not screen.dialog:
        return ""
    texts = map(shown_text, (screen.dialog, *screen.dialog.descendants()))
    owner = f" of {screen.dialog.package}" if screen.dialog.package else ""
    title = next(filter(None, texts), "")
    return printable(f'a dialog{owner} ("{title}")' if title else f"a dialog{owner}")


def attributes(node: Node) -> dict[str, Any]:
    """As JSON data."""
    hidden = node.password and bool(node.value)
    states = ("enabled", "selected", "focused", "checked", "editable", "hittable", "password")
    return {
        "index": node.index,
        "type": node.type,
        "role": node.role,
        "id": node.id,
        "label": shown_text(node) if hidden else node.label,
        "value": "•" * len(node.value) if hidden else node.value,
        "rect": node.rect._asdict(),
        **{state: getattr(node, state) for state in states},
    }


def on_screen_lines(screen: Screen) -> list[str]:
    """What a person would see, briefly, for a failure's report."""
    if screen.blank:
        return ["(no app has drawn anything)"]
    nodes = (node for node in screen.nodes if not node.system and node.traits.leaf != "application")
    telling = (node for node in nodes if shown_text(node) or node.traits.editable)
    lines = list(dict.fromkeys(describe(n) for n in telling if reach.on_screen(screen, n)))
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"(and {len(lines) - _MOST_LINES} more)"]
    if screen.dialog:
        lines.insert(0, f"({describe_dialog(screen)})")
    if screen.keyboard:
        lines.append("(the keyboard is up)")
    return lines or ["(nothing with any text)"]


def unique_selector(screen: Screen, node: Node) -> str | None:
    """A chain in which every alternative finds this element alone, in agent-device too.

    A row with no name of its own is named by the text inside it, which promotes to the row.
    """
    target = reach.promote(screen, node)
    inside = (part for part in target.descendants() if reach.promote(screen, part) is target)
    for named in (node, target, *(part for part in inside if part.label)):
        if found := list(_unique_alternatives(screen, named)):
            return " || ".join(found[:2])
    return None


def _unique_alternatives(screen: Screen, node: Node) -> Iterator[str]:
    role = Term("role", node.traits.leaf)
    # A field's text changes as it is filled, and may be secret.
    label = "" if node.value and node.label == node.value and node.editable else shown_text(node)
    names = [Term("id", node.id), Term("label", label if node.label else "")]
    names = [term for term in names if 0 < len(str(term.value)) <= _LONGEST_IN_SELECTOR]
    for name in names:
        narrower = [(name,), (role, name), *([tuple(names)] if name.key == "label" else [])]
        if found := next(filter(None, (_if_unique(screen, node, t) for t in narrower)), None):
            yield found
    if not names and node.traits.editable:
        last_resorts = (role,), (role, Term("focused", node.focused))
        if found := next(filter(None, (_if_unique(screen, node, t) for t in last_resorts)), None):
            yield found


def _if_unique(screen: Screen, node: Node, terms: tuple[Term, ...]) -> str | None:
    selector = Selector(" ".join(map(str, terms)), (terms,))
    return selector.text if selector.matches(screen) == [node] else None


def near_match(screen: Screen, node: Node) -> NearMatch:
    fallback = Term("label", shown_text(node)) if shown_text(node) else Term("id", node.id)
    plain = Selector(str(fallback), ((fallback,),))
    if touch_options(screen, plain) == [node]:
        selector = plain.text
    else:
        choices = list(_unique_alternatives(screen, node))
        selector = choices[-1] if choices else f"{Term('role', node.role)} {fallback}"
    view, rect = screen.viewport, node.rect.overlap(screen.viewport)
    if not rect.area:
        return NearMatch(selector)
    sizes = (view.width, view.height) * 2
    return NearMatch(selector, [round(a / b, 4) for a, b in zip(rect, sizes, strict=True)])


def nearest(screen: Screen, words: Sequence[str]) -> list[NearMatch]:
    """The elements whose text or id is most like one of the words."""
    from difflib import SequenceMatcher

    owners: dict[str, tuple[Node, bool]] = {}
    for node in screen.nodes:
        if not node.system and node.traits.leaf != "application":
            for name, is_id in (shown_text(node), False), (node.loose_id or node.id, True):
                owners.setdefault(normalise(name), (node, is_id))
    owners.pop("", None)
    scores: dict[str, float] = {}
    for word in filter(None, (normalise(word.rpartition(":id/")[2]) for word in words)):
        matcher = SequenceMatcher(b=word[:_LONGEST_IN_SELECTOR])
        for name in owners:
            matcher.set_seq1(name[:_LONGEST_IN_SELECTOR])
            floor = 0.6 if len(word) > 2 and word in name else 0.0
            alike = matcher.real_quick_ratio() >= 0.6 and matcher.quick_ratio() >= 0.6
            scores[name] = max(scores.get(name, 0), floor, matcher.ratio() if alike else 0)
    best = sorted((name for name in scores if scores[name] >= 0.6), key=lambda n: -scores[n])
    found: dict[Node, NearMatch] = {}
    for node, is_id in (owners[name] for name in best[:_MOST_NEAR]):
        if node in found:
            continue
        found[node] = match = near_match(screen, node)
        if is_id and (by_id := _if_unique(screen, node, (Term("id", node.id),))):
            match.selector = by_id
    return list(found.values())
