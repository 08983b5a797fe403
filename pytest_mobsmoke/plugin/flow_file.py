"""An `.ad` file as a module with one test function, so that fixtures and markers just work."""

from __future__ import annotations

import inspect
import re
import types
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pytest

from pytest_mobsmoke.core.text import printable
from pytest_mobsmoke.plugin.context import CONTEXT
from pytest_mobsmoke.plugin.flow_paths import is_fragment
from pytest_mobsmoke.replay.flow import Flow, load_flow, shown_path

# A tag with one of these names selects with `-m`, and must not do what the marker does.
_ACTIVE_MARKERS = frozenset(
    "filterwarnings flaky mob_expect mob_platform no_cover parametrize skip skipif"
    " timeout tryfirst trylast usefixtures xdist_group xfail".split()
)
_REGISTERED_TAGS = pytest.StashKey[set[str]]()


class FlowFile(pytest.Module):
    flow: Flow

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        self.obj = types.ModuleType(self.path.stem)
        self.obj.__file__ = str(self.path)
        if is_fragment(self.path, self.config):
            return []
        toolkit = self.config.stash[CONTEXT].toolkit
        self.flow = load_flow(self.path, toolkit.commands, root=self.config.rootpath)
        if not (self.flow.steps or self.flow.faults or self.flow.skip_reason):
            self.flow.skip_reason = "the flow has no steps"
        self.flow.add_secrets_to(toolkit.secrets)
        name = re.sub(r"[][:]", "_", re.sub(r"\.(?i:android|ios)$", "", self.path.stem))
        function = self._test_function()
        setattr(self.obj, name, function)
        self._mark()
        made = self.ihook.pytest_pycollect_makeitem(collector=self, name=name, obj=function)
        return list(made)

    def _test_function(self) -> Callable[..., None]:
        flow = self.flow

        def run_flow(**_: object) -> None:
            raise NotImplementedError("a flow is run by the plugin's `pytest_pyfunc_call`")

        # A flow that cannot run anywhere is one item, and takes no device.
        wanted = [] if flow.faults or flow.skip_reason else ["mob_session"]
        parameters = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in wanted]
        function: Any = run_flow
        function.__signature__ = inspect.Signature(parameters)
        function.__code__ = run_flow.__code__.replace(co_filename=str(self.path), co_firstlineno=1)
        function.__test__ = True
        return run_flow

    def _mark(self) -> None:
        flow = self.flow
        self.extra_keyword_matches.update(flow.tags)
        for tag in flow.tags:
            if tag not in _ACTIVE_MARKERS and re.fullmatch(r"[^\W_][^:(]*", tag):
                self.add_marker(self._tag_marker(tag))
        if flow.skip_reason:
            self.add_marker(pytest.mark.skip(reason=flow.skip_reason))
        if flow.faults or flow.skip_reason:
            return
        if flow.xfail_reason:
            self.add_marker(pytest.mark.xfail(reason=flow.xfail_reason))
        if flow.platform:
            self.add_marker(pytest.mark.mob_platform(flow.platform))
        if flow.expects:
            self.add_marker(pytest.mark.mob_expect(*flow.expects))
        if flow.fixtures:
            self.add_marker(pytest.mark.usefixtures(*flow.fixtures))

    def _tag_marker(self, tag: str) -> pytest.MarkDecorator:
        registered = self.config.stash.setdefault(_REGISTERED_TAGS, set())
        if tag not in registered:
            registered.add(tag)
            self.config.addinivalue_line("markers", f"{tag}: a flow's tag.")
        marker: pytest.MarkDecorator = getattr(pytest.mark, tag)
        return marker

    def selection_only_marks(self) -> list[pytest.Mark]:
        tags = _ACTIVE_MARKERS.intersection(self.flow.tags)
        return [self._tag_marker(tag).mark for tag in tags]


def collector_for(path: Path, parent: pytest.Collector) -> FlowFile:
    root = parent.config.rootpath
    if (shown := shown_path(path, root)) != printable(shown):
        raise parent.CollectError(f"rename {printable(shown)}: no report could hold that name")
    if path.is_relative_to(root):
        return FlowFile.from_parent(parent, path=path)
    # pytest would leave the folder out of the id, and flows with one name would collide.
    return FlowFile.from_parent(parent, path=path, nodeid=shown)


def flow_of(item: pytest.Item) -> Flow | None:
    return item.parent.flow if isinstance(item.parent, FlowFile) else None
