"""A screen as numbered lines, for people and agents who pick elements by `@e` ref."""

from __future__ import annotations

import json

from pytest_mobsmoke.core.text import printable
from pytest_mobsmoke.screen import reach
from pytest_mobsmoke.screen.describe import describe, shown_text
from pytest_mobsmoke.screen.tree import Node, Screen
from pytest_mobsmoke.screen.wording import normalise, spellings


def containing(screen: Screen, text: str, nodes: list[Node] | None = None) -> list[Node]:
    """The nodes whose label, value or id contains the text, ignoring case."""
    forms = [normalise(form) for form in spellings(text, screen.platform)]

    def has_text(node: Node) -> bool:
        fields = filter(None, (node.label, node.value or node.hint, node.id))
        return any(form in field for field in map(normalise, fields) for form in forms)

    return list(filter(has_text, screen.nodes if nodes is None else nodes))


def part_of(screen: Screen, *, scope: str = "", depth: int | None = None) -> list[Node]:
    """The first element with the scope's text and what is inside it, down so many levels."""
    nodes, top = screen.nodes, 0
    if scope:
        found = containing(screen, scope)
        nodes, top = ([found[0], *found[0].descendants()], found[0].depth) if found else ([], 0)
    return nodes if depth is None else [node for node in nodes if node.depth - top <= depth]


def worth_listing(screen: Screen, node: Node, *, interactive: bool) -> bool:
    if node.system or not reach.in_view(screen, node):
        return False
    if node.tappable or node.traits.editable or (node.scrollable and node.children):
        return True
    return bool(shown_text(node) or node.own_id) and (node.interactive or not interactive)


def snapshot_lines(nodes: list[Node]) -> list[str]:
    """`@e1` is the first of the nodes. Each is indented under the listed ones that hold it."""
    levels: dict[Node, int] = {}
    lines = []
    for number, node in enumerate(nodes, 1):
        levels[node] = next((levels[up] + 1 for up in node.ancestors() if up in levels), 0)
        lines.append(f"{'  ' * levels[node]}@e{number} {describe(node)}{_states(node)}")
    return lines


def _states(node: Node) -> str:
    states = [
        name for name in ("focused", "selected", "checked", "password") if getattr(node, name)
    ]
    if not node.enabled:
        states.append("disabled")
    if node.label and node.value not in ("", node.label) and not node.password:
        states.append(printable(f"value={json.dumps(node.value, ensure_ascii=False)}"))
    return f" [{', '.join(states)}]" if states else ""
