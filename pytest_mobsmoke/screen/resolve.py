"""From a selector to the one element that a step means. Each kind of step has its own rule."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, pairwise
from typing import NamedTuple

from pytest_mobsmoke.core.errors import AmbiguousMatchError, StepError
from pytest_mobsmoke.screen import reach
from pytest_mobsmoke.screen.geometry import Point
from pytest_mobsmoke.screen.selector import Selector, curly_quote_hint
from pytest_mobsmoke.screen.tree import Node, Screen
from pytest_mobsmoke.screen.wording import normalise

_MOST_WEIGHED = 40  # More matches than this are ambiguous without a closer look.
_MOST_LISTED = 5


class Aim(NamedTuple):
    match: Node  # What the selector named.
    node: Node  # What takes the tap.
    point: Point


class NoMatchError(StepError):
    """Near matches cost time, so a wait works them out only for the miss that it reports."""

    def __init__(self, screen: Screen, sought: str, words: list[str]) -> None:
        message = f"nothing matches {sought}"
        hint = curly_quote_hint(sought)
        super().__init__(message, hint=hint, reason="selector_not_found", expected=sought)
        self._screen, self._words = screen, words

    def with_near(self) -> NoMatchError:
        from pytest_mobsmoke.screen.describe import nearest

        self.near = nearest(self._screen, self._words)
        return self


def no_match(screen: Screen, selector: Selector) -> NoMatchError:
    terms = [term for alternative in selector.alternatives for term in alternative]
    words = [value for key, value in terms if isinstance(value, str) and key != "role"]
    return NoMatchError(screen, str(selector), words)


def ambiguous(screen: Screen, sought: str, nodes: list[Node]) -> AmbiguousMatchError:
    from pytest_mobsmoke.screen.describe import describe, near_match

    listed = nodes[:_MOST_LISTED]
    places = "; ".join("{} at {:g},{:g}".format(describe(n), *n.rect.centre) for n in listed)
    return AmbiguousMatchError(
        f"{len(nodes)} elements match {sought}: {places}{'; ...' * (len(nodes) > len(listed))}",
        hint="Add a term, such as role= or id=, that only one of them has.",
        reason="ambiguous",
        expected=sought,
        near=[near_match(screen, node) for node in listed],
    )


def for_touch(screen: Screen, selector: Selector, *, promote: bool = True) -> Aim:
    """Where a tap goes. Raises `StepError` if the element is not unique, or out of reach."""
    options = touch_options(screen, selector, promote=promote)
    if not options:
        raise no_match(screen, selector)
    if len(options) > 1:
        raise ambiguous(screen, str(selector), options)
    return aim_at(screen, options[0], str(selector), promote=promote)


def touch_options(screen: Screen, selector: Selector, *, promote: bool = True) -> list[Node]:
    """The distinct targets of the first alternative that has any, interactive ones first."""
    groups = list(selector.candidates(screen))
    interactive = ([node for node in group if node.interactive] for group in groups)
    groups = list(filter(None, interactive)) or groups
    for group in groups:
        if len(group) > _MOST_WEIGHED or any(not reach.cover_of(screen, node) for node in group):
            return distinct(screen, group, promote=promote)
    return distinct(screen, groups[0], promote=promote) if groups else []


def distinct(screen: Screen, nodes: list[Node], *, promote: bool = True) -> list[Node]:
    """The matches that a person would tell apart, leaving out those that others outrank."""
    if len(nodes) > 1:
        nodes = _prefer(nodes, lambda node: not node.system)
        nodes = _prefer(nodes, lambda node: reach.on_screen(screen, node))
    if not 1 < len(nodes) <= _MOST_WEIGHED:
        return nodes
    nodes = _prefer(nodes, lambda node: not reach.cover_of(screen, node))
    targets = [reach.promote(screen, node) for node in nodes]
    chained = all(inner.is_within(outer) for outer, inner in pairwise(nodes))
    if chained and (len(set(targets)) == 1 or _same_size(nodes)):
        return [nodes[0] if promote else _prefer(nodes, lambda node: node.editable)[-1]]
    if screen.platform == "ios" and len({normalise(node.first_text) for node in nodes}) == 1:
        # iOS repeats a label on every wrapper, on a row, and on the row's text and switch.
        outer = {above for target in targets for above in target.ancestors()}
        pairs = zip(reversed(targets), reversed(nodes), strict=True)
        return list({target: node for target, node in pairs if target not in outer}.values())[::-1]
    return nodes


def _same_size(nodes: list[Node]) -> bool:
    return all(node.rect.same_as(nodes[0].rect) for node in nodes)


def _prefer(nodes: list[Node], wanted: Callable[[Node], bool]) -> list[Node]:
    return list(filter(wanted, nodes)) or nodes


def aim_at(screen: Screen, match: Node, sought: str, *, promote: bool = True) -> Aim:
    from pytest_mobsmoke.screen.describe import describe

    def refuse(problem: str, reason: str, hint: str = "") -> StepError:
        return StepError(f"{sought} {problem}", hint=hint, reason=reason, expected=sought)

    node = reach.promote(screen, match) if promote else match
    if not node.rect.area:
        raise refuse("has no area to tap", "target_bounds_invalid")
    if cover := reach.cover_of(screen, node):
        raise refuse(f"is covered by {describe(cover)}", "target_covered")
    part = reach.unclipped_part(node)
    if not (part.area and reach.on_screen(screen, node)):
        hint = f"Scroll to it first: scroll down --until '{sought}'"
        raise refuse("is off screen", "offscreen_selector", hint)
    area = node.rect if part.grown(-1).holds(node.rect.centre) else part
    point = reach.landing_point(node, area) if promote else area.centre
    if point is None:
        hint = "Select one of the controls inside it."
        raise refuse("is filled by other controls", "covered_by_interactive_descendants", hint)
    if reach.behind_keyboard(screen, node, point):
        hint = "Add `keyboard dismiss` before this step."
        raise refuse("is behind the keyboard", "target_covered", hint)
    return Aim(match, node, point)


def for_check(screen: Screen, selector: Selector) -> Node:
    """The element for `is` and `get attrs`: that of the first alternative that is unique."""
    groups = list(selector.candidates(screen))
    for group in chain(groups, (distinct(screen, group) for group in groups)):
        if len(group) == 1:
            return group[0]
    raise ambiguous(screen, str(selector), groups[0]) if groups else no_match(screen, selector)


def for_reading(screen: Screen, selector: Selector) -> Node:
    """The element for `get text`: on screen, then deepest, then smallest."""

    def rank(node: Node) -> tuple[bool, bool, int, float]:
        return not reach.on_screen(screen, node), node.system, -node.depth, node.rect.area

    groups = list(selector.candidates(screen))
    for group in groups:
        best, *others = sorted(group, key=rank)
        if not others or rank(best) != rank(others[0]):
            return best
    raise ambiguous(screen, str(selector), groups[0]) if groups else no_match(screen, selector)
