"""Chooses among the collected items, and puts ordered Maestro flows in their order."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from pytest_mobsmoke.plugin.collecting import broken_links, collect_left_out
from pytest_mobsmoke.plugin.context import Context
from pytest_mobsmoke.plugin.flow_file import FlowFile, collector_for, files_of, flow_of, standing_of
from pytest_mobsmoke.plugin.pairing import is_ours, placement_of, plan_of, runs_on, wants_device
from pytest_mobsmoke.runner.shards import deal, parse_shard


class Choosing:
    """Choosing works the same in every process that collects."""

    def __init__(self, context: Context) -> None:
        self._context, self._config = context, context.config

    def pytest_sessionstart(self) -> None:
        if self._context.settings.shard:
            if self._config.getoption("stepwise", False):
                raise pytest.UsageError("--sw would change what --mob-shard deals out; use --lf")
            # Under `--lf` this collects only the files that failed, but a shard is a share of all.
            if narrower := self._config.pluginmanager.get_plugin("lfplugin-collwrapper"):
                self._config.pluginmanager.unregister(narrower)

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, Any, Any]:
        made = yield
        if not isinstance(made, list):
            return made
        return [i for i in made if not (placed := placement_of(i)) or runs_on(i, placed.platform)]

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        platforms = {each.platform for each in map(placement_of, items) if each}
        self._context.devices.news.deselected += platforms

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        settings, added = self._context.settings, set()
        if settings.devices == ("none",):
            self._deselect(items, set(filter(is_ours, items)))
        if first := next(filter(wants_device, items), None):
            added.update(left_out := list(collect_left_out(first, settings)))
            items += left_out
        if flow := next((item.parent for item in items if flow_of(item)), None):
            for link in broken_links(self._config):
                items += flow.session.genitems(collector_for(link, flow.session))
        items[:] = _without_repeats(items)
        files = {item.parent for item in items if isinstance(item.parent, FlowFile)}
        lent = [(file, mark) for file in files for mark in file.selection_only_marks()]
        for file, mark in lent:
            file.own_markers.append(mark)
        try:
            yield
        finally:
            for file, mark in lent:
                file.own_markers.remove(mark)
        takes_device = any(wants_device(item) and item not in added for item in items)
        if added and not (
            takes_device or settings.shard or self._config.getoption("stepwise", False)
        ):
            self._deselect(items, added.intersection(items))
        _put_in_order(items)

    # After `-k` and `-m`, and before `--lf`.
    @pytest.hookimpl(trylast=True, specname="pytest_collection_modifyitems")
    def pytest_take_shard(self, items: list[pytest.Item]) -> None:
        if items and (shard := parse_shard(self._context.settings.shard)):
            from pytest_mobsmoke.runner.copies import digest_of_all

            plans = {item: plan_of(item) for item in items}
            own = deal(shard, {plan.name: plan.group for plan in plans.values()})
            shard.tests = sorted({plan.name for item, plan in plans.items() if is_ours(item)})
            shard.own = [name for name in shard.tests if name in own]
            shard.platform = self._context.settings.platform
            files = (file for item in items for file in files_of(item))
            shard.digest = digest_of_all(files, self._context.settings)
            self._context.devices.news.shard = shard
            self._deselect(items, {item for item in items if plans[item].name not in own})

    def _deselect(self, items: list[pytest.Item], unwanted: set[pytest.Item]) -> None:
        self._config.hook.pytest_deselected(items=[item for item in items if item in unwanted])
        items[:] = [item for item in items if item not in unwanted]


def _put_in_order(items: list[pytest.Item]) -> None:
    """Each device's ordered list runs unbroken, where its workspace's first flow stood."""
    starts: dict[object, int] = {}
    ranks: dict[pytest.Item, tuple[int, float]] = {}
    for at, item in enumerate(items):
        workspace, position, *_ = standing_of(item)
        start = starts.setdefault((workspace, placement_of(item)), at)
        ranks[item] = (at, math.inf) if position is None else (start, position)
    items.sort(key=ranks.__getitem__)


def _without_repeats(items: list[pytest.Item]) -> Iterator[pytest.Item]:
    """Scheduling and reports go by node id, so one result would hide the other."""
    paths: dict[str, Path] = {}
    for item in items:
        if not is_ours(item) or item.nodeid not in paths:
            paths[item.nodeid] = item.path
            yield item
        elif paths[item.nodeid] != item.path:
            raise pytest.UsageError(
                f"{paths[item.nodeid]} and {item.path} both hold a test with the id {item.nodeid};"
                " give --rootdir a folder that contains them both"
            )
