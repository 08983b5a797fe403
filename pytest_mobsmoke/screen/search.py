"""Finding elements by a piece of their text."""

from __future__ import annotations

from pytest_mobsmoke.screen.tree import Node, Screen
from pytest_mobsmoke.screen.wording import normalise, spellings


def containing(screen: Screen, text: str) -> list[Node]:
    """The nodes whose label, value or id contains the text, ignoring case."""
    forms = [normalise(form) for form in spellings(text, screen.platform)]

    def has_text(node: Node) -> bool:
        fields = filter(None, (node.label, node.value or node.hint, node.id))
        return any(form in field for field in map(normalise, fields) for form in forms)

    return list(filter(has_text, screen.nodes))


def part_of(screen: Screen, *, scope: str = "", depth: int | None = None) -> list[Node]:
    """The first element with the scope's text and what is inside it, down so many levels."""
    nodes, top = screen.nodes, 0
    if scope:
        found = containing(screen, scope)
        nodes, top = ([found[0], *found[0].descendants()], found[0].depth) if found else ([], 0)
    return nodes if depth is None else [node for node in nodes if node.depth - top <= depth]
