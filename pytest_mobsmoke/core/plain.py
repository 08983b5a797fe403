"""Records to and from the plain data that crosses between processes."""

from __future__ import annotations

import dataclasses
import functools
import typing
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Record = TypeVar("Record")
LARGEST_NUMBER = 2**53  # What JSON carries exactly. NaN is not below it either.


# Fields that hold our own words or lead to files. A secret such as "passed" must not alter them.
_NEVER_MASKED = frozenset(
    "artifacts code device digest file id idle kind name nodeid outcome own path pictures"
    " platform probe screenshot severity status tests trace_file tree verb via".split()
)


def to_plain(value: Any, mask: Callable[[str], str] = str) -> Any:
    """Lists, dicts and scalars only, with `mask` applied to all free text."""
    if isinstance(value, str):
        return mask(str(value))  # A subclass, such as a phrase, cannot cross.
    if value is None or isinstance(value, (int, float)):
        return value
    if isinstance(value, (list, tuple)):
        return [to_plain(item, mask) for item in value]
    if isinstance(value, dict):
        return {key: to_plain(item, mask) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return {
            name: to_plain(getattr(value, name), str if name in _NEVER_MASKED else mask)
            for name in value.__dataclass_fields__
        }
    return value


def from_plain(kind: type[Record], data: Any, *, checked: bool = False) -> Record:
    """Rebuild a record from what `to_plain` made of it. `checked` refuses values of other types."""
    record: Record = _reader(kind, checked)(data)  # type: ignore[arg-type]
    return record


@functools.cache
def _reader(kind: Any, checked: bool) -> Callable[[Any], Any]:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        if "kind" in hints:  # A plugin may have kinds of its own.
            hints["kind"] = str
        readers = {name: _reader(hint, checked) for name, hint in hints.items()}
        return lambda data: kind(**{name: readers[name](item) for name, item in data.items()})
    if origin in (list, Sequence):
        read, whole = _reader(arguments[0], checked), _reader(list, checked)
        return lambda items: [read(item) for item in whole(items)]
    if type(None) in arguments:
        read = _reader(arguments[0], checked)
        return lambda data: None if data is None else read(data)
    if checked and origin is dict:
        read = _reader(arguments[1], checked)
        return lambda data: {key: read(item) for key, item in data.items()}
    return _checker(kind) if checked else lambda data: data


def _checker(kind: Any) -> Callable[[Any], Any]:
    words, is_number = typing.get_args(kind), kind in (int, float)
    types = (str,) if words else (int, float) if kind is float else (kind,)
    wanted = " or ".join(words) or f"a valid {kind.__name__}"

    def check(data: Any) -> Any:
        fits = type(data) in types and (not words or data in words)
        if not fits or (is_number and not abs(data) < LARGEST_NUMBER):
            raise ValueError(f"{data!r:.40} is not {wanted}")
        return data

    return check
