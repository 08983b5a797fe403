"""Records to and from the plain data that crosses between processes."""

from __future__ import annotations

import dataclasses
import functools
import typing
from collections.abc import Callable
from typing import Any, TypeVar

Record = TypeVar("Record")


def to_plain(value: Any, text: Callable[[str], str] = str) -> Any:
    """Lists, dicts and scalars only, with `text` applied to every string."""
    if isinstance(value, str):
        return text(value)
    if isinstance(value, list | tuple):
        return [to_plain(item, text) for item in value]
    if isinstance(value, dict):
        return {key: to_plain(item, text) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        names = value.__dataclass_fields__
        return {name: to_plain(getattr(value, name), text) for name in names}
    return value


def from_plain(kind: type[Record], data: Any) -> Record:
    record: Record = _reader(kind)(data)  # type: ignore[arg-type]
    return record


@functools.cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        readers = {name: _reader(hint) for name, hint in typing.get_type_hints(kind).items()}
        return lambda data: kind(**{name: readers[name](item) for name, item in data.items()})
    arguments = typing.get_args(kind)
    if typing.get_origin(kind) is list:
        read = _reader(arguments[0])
        return lambda items: [read(item) for item in items]
    if type(None) in arguments:
        read = _reader(arguments[0])
        return lambda data: None if data is None else read(data)
    return lambda data: data
