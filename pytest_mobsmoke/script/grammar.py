"""How a verb's tokens become a step's flags and positionals."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True, slots=True)
class Flag:
    name: str  # "--hold-ms", which a step holds under the key "hold_ms".
    kind: Literal["switch", "int", "number", "text"] = "switch"
    aliases: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.name.lstrip("-").replace("-", "_")


class Regrouped(NamedTuple):
    args: list[str]
    ref_label: str | None = None


@dataclass(frozen=True, slots=True)
class Syntax:
    flags: tuple[Flag, ...] = ()
    # Takes the tokens that are left once the flags are out. May raise `InvalidArgsError`.
    regroup: Callable[[list[str]], Regrouped] = Regrouped
