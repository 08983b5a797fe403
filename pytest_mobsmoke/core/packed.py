"""Long lists that are kept for a whole run and read once or twice."""

from __future__ import annotations

import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")


class PackedList(Sequence[Item]):
    """Takes about a tenth of the memory. Every reading unpacks copies of all the items."""

    __slots__ = ("_packed",)

    def __init__(self, items: Iterable[Item]) -> None:
        self._packed = zlib.compress(pickle.dumps(list(items)))

    def __iter__(self) -> Iterator[Item]:
        return iter(self._unpack())

    def __len__(self) -> int:
        return len(self._unpack())

    def __getitem__(self, index: Any) -> Any:
        return self._unpack()[index]

    def _unpack(self) -> list[Item]:
        items: list[Item] = pickle.loads(zlib.decompress(self._packed))
        return items
