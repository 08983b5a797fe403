"""The parts of a parsed shell line."""

from __future__ import annotations

from dataclasses import dataclass


class ShellSyntaxError(Exception):
    """The line is refused whole, before any of it runs."""


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    quoted: bool


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    quoted: bool
    operator: str = ""
    operand: Word = ()


@dataclass(frozen=True, slots=True)
class Substitution:
    script: Script
    quoted: bool


@dataclass(frozen=True, slots=True)
class Arithmetic:
    expression: Word
    quoted: bool


Part = Text | Variable | Substitution | Arithmetic
Word = tuple[Part, ...]


@dataclass(frozen=True, slots=True)
class Redirect:
    descriptor: int
    operator: str
    target: Word


@dataclass(frozen=True, slots=True)
class Simple:
    assignments: list[tuple[str, Word]]
    words: list[Word]


@dataclass(frozen=True, slots=True)
class Redirected:
    command: Node
    redirects: list[Redirect]


@dataclass(frozen=True, slots=True)
class Pipeline:
    commands: list[Node]
    negated: bool


@dataclass(frozen=True, slots=True)
class Either:
    """`left && right` or `left || right`."""

    left: Node
    operator: str
    right: Node


@dataclass(frozen=True, slots=True)
class Subshell:
    body: Node
    background: bool = False


@dataclass(frozen=True, slots=True)
class If:
    condition: Script
    then: Script
    otherwise: Node | None


@dataclass(frozen=True, slots=True)
class While:
    condition: Script
    body: Script
    until: bool


@dataclass(frozen=True, slots=True)
class For:
    name: str
    words: list[Word]
    body: Script


@dataclass(frozen=True, slots=True)
class Case:
    subject: Word
    branches: list[tuple[list[Word], Script]]


@dataclass(frozen=True, slots=True)
class Script:
    commands: list[Node]


Node = Simple | Redirected | Pipeline | Either | Subshell | If | While | For | Case | Script
