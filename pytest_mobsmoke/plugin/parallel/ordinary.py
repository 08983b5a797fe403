"""xdist's own scheduler, shown only the ordinary tests and the workers that have no device."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Any

import pytest
from xdist.workermanage import parse_tx_spec_config

if TYPE_CHECKING:
    from xdist.workermanage import WorkerController


class _View:
    """A worker whose collection seems to hold the ordinary tests alone."""

    def __init__(self, node: WorkerController) -> None:
        self.node = node
        self.real_index: list[int] = []
        self.seen_index: dict[int, int] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self.node, name)

    def send_runtest_some(self, indices: Sequence[int]) -> None:
        self.node.send_runtest_some([self.real_index[index] for index in indices])

    def send_runtest_all(self) -> None:
        self.node.send_runtest_some(self.real_index)

    def send_steal(self, indices: Sequence[int]) -> None:
        self.node.send_steal([self.real_index[index] for index in indices])


class OrdinaryTests:
    def __init__(self, config: pytest.Config, stock: Any, device_workers: int) -> None:
        stock.numnodes = len(parse_tx_spec_config(config)) - device_workers
        self._stock = stock
        self._views: dict[WorkerController, _View] = {}
        self.collection_is_completed = False

    @property
    def finished(self) -> bool:
        return bool(self._stock.tests_finished)

    def add_node(self, node: WorkerController) -> None:
        self._views[node] = _View(node)
        self._stock.add_node(self._views[node])

    def add_collection(
        self,
        node: WorkerController,
        collection: Sequence[str],
        group_names: Sequence[str | None] | None,
        *,
        leave_out: Container[int],
    ) -> None:
        view = self._views[node]
        view.real_index = [index for index in range(len(collection)) if index not in leave_out]
        view.seen_index = {real: seen for seen, real in enumerate(view.real_index)}
        # xdist before 3.9 has no group names.
        groups = [[group_names[index] for index in view.real_index]] if group_names else []
        self._stock.add_node_collection(view, [collection[i] for i in view.real_index], *groups)
        if self._stock.collection_is_completed:
            self.collection_is_completed = True
            self._stock.schedule()
            self._dismiss_if_finished()

    def mark_complete(self, node: WorkerController, index: int, duration: float) -> None:
        view = self._views[node]
        self._stock.mark_test_complete(view, view.seen_index[index], duration)
        self._dismiss_if_finished()

    def mark_pending(self, nodeid: str) -> None:
        self._stock.mark_test_pending(nodeid)

    def unschedule(self, node: WorkerController, indices: Sequence[int]) -> None:
        view = self._views[node]
        self._stock.remove_pending_tests_from_node(view, [view.seen_index[i] for i in indices])
        self._dismiss_if_finished()

    def remove_node(self, node: WorkerController) -> str | None:
        view = self._views.pop(node)
        # The schedulers that go by scope drop the workers that they have no scope for.
        crashed: str | None = self._stock.remove_node(view) if view in self._stock.nodes else None
        return crashed

    def _dismiss_if_finished(self) -> None:
        """A worker starts its last item only when it is told that no more will come."""
        if self.finished:
            for node in self._views:
                if not node.shutting_down:
                    node.shutdown()
