"""What a tool is: a name, a model of its arguments, and a function."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from pytest_mobsmoke.core.errors import InvalidArgsError

if TYPE_CHECKING:
    from pytest_mobsmoke.mcp.connection import Call

Words: TypeAlias = Annotated[str, Field(min_length=1, max_length=2000)]
Fields: TypeAlias = dict[str, Any]
Handler: TypeAlias = "Callable[[Call, Any], Fields | None]"
# An action's result shows the screen after it. A destructive tool starts off.
Kind: TypeAlias = Literal["read", "setup", "action", "destructive"]


class Arguments(BaseModel):
    # Ignoring an unknown argument could act on the wrong element.
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", allow_inf_nan=False)


class Targeted(Arguments):
    session_uuid: Words | None = None
    device_id: Words | None = None
    platform: Literal["android", "ios"] | None = None


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    kind: Kind
    model: type[Arguments]
    handler: Handler

    def schema(self) -> Fields:
        return _lean(self.model.model_json_schema())

    def parse(self, arguments: Mapping[str, Any]) -> Arguments:
        try:
            return self.model.model_validate(arguments)
        except ValidationError as error:
            # Not `str(error)`, which quotes the input: that may be a password.
            faults = [
                f"{'.'.join(map(str, fault['loc'])) or self.name}: {fault['msg']}"
                for fault in error.errors()[:5]
            ]
            takes = ", ".join(self.schema()["properties"])
            raise InvalidArgsError("; ".join(faults), hint=f"{self.name} takes {takes}.") from None


def tool(kind: Kind) -> Callable[[Handler], Tool]:
    """The function's name, docstring and `arguments` annotation are what clients are shown."""

    def define(handler: Handler) -> Tool:
        model = typing.get_type_hints(handler)["arguments"]
        description = " ".join((inspect.getdoc(handler) or "").split())
        return Tool(to_camel(handler.__name__), description, kind, model, handler)

    return define


def _lean(schema: Fields) -> Fields:
    """Without titles and nulls, which every conversation would pay for."""
    lean = {key: value for key, value in schema.items() if key != "title" and value is not None}
    if options := lean.pop("anyOf", None):
        (only,) = (option for option in options if option != {"type": "null"})
        lean.update(only)
    for key in lean.keys() & {"properties", "$defs"}:
        lean[key] = {name: _lean(part) for name, part in lean[key].items()}
    return lean
