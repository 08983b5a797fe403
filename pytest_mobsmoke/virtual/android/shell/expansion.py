"""From a word's pieces to arguments: field splitting, braces, globs, patterns and sums."""

import ast
import glob
import operator
import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from pytest_mobsmoke.virtual.android.shell.syntax import ShellSyntaxError

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: int(a / b),
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
}


class Piece(NamedTuple):
    text: str
    quoted: bool
    # The value of an unquoted `$` form, which is split at white space.
    splits: bool = False


def split_fields(pieces: list[Piece]) -> list[list[Piece]]:
    fields: list[list[Piece]] = [[]]
    for piece in pieces:
        if not piece.splits:
            fields[-1].append(piece)
            continue
        for position, text in enumerate(re.split(r"[ \t\n]+", piece.text)):
            if position:
                fields.append([])
            if text:
                fields[-1].append(Piece(text, False))
    return [field for field in fields if any(piece.text or piece.quoted for piece in field)]


def arguments(field: list[Piece], paths: Callable[[], Iterable[str]]) -> list[str]:
    """One field's arguments, once `{a,b}` and `*` outside quotes have had their say."""
    if not any(not piece.quoted and re.search(r"[{*?[]", piece.text) for piece in field):
        return ["".join(piece.text for piece in field)]
    letters = [Piece(letter, piece.quoted) for piece in field for letter in piece.text]
    found = []
    for variant in _unbrace(letters):
        text, pattern = "".join(piece.text for piece in variant), pattern_of(variant)
        matches = (
            p for p in paths() if p.count("/") == text.count("/") and fnmatchcase(p, pattern)
        )
        found += sorted(matches) or [text]
    return found


def _unbrace(letters: list[Piece]) -> list[list[Piece]]:
    bare = "".join("_" if letter.quoted else letter.text for letter in letters)
    braces = re.search(r"\{([^{}]*,[^{}]*)\}", bare)
    if not braces:
        return [letters]
    variants, start = [], braces.start(1)
    for choice in braces[1].split(","):
        chosen = letters[start : start + len(choice)]
        variants += _unbrace(letters[: braces.start()] + chosen + letters[braces.end() :])
        start += len(choice) + 1
    return variants


def pattern_of(pieces: list[Piece]) -> str:
    return "".join(glob.escape(piece.text) if piece.quoted else piece.text for piece in pieces)


def trim(value: str, how: str, pattern: str) -> str:
    """`${value#pattern}` and its kin `##`, `%` and `%%`."""
    cuts = range(len(value) + 1)
    for cut in reversed(cuts) if how in ("##", "%") else cuts:
        head, tail = value[:cut], value[cut:]
        gone, kept = (head, tail) if how[0] == "#" else (tail, head)
        if fnmatchcase(gone, pattern):
            return kept
    return value


def calculate(expression: str, variables: dict[str, str]) -> int:
    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name):
                return int(variables.get(name) or 0)
            case ast.UnaryOp(op, operand):
                return int(_OPERATORS[type(op)](value(operand)))
            case ast.BinOp(left, op, right):
                return int(_OPERATORS[type(op)](value(left), value(right)))
        raise ValueError(node)

    try:
        # mksh counts in 32 bits.
        return (value(ast.parse(expression.strip(), mode="eval").body) + 2**31) % 2**32 - 2**31
    except (SyntaxError, ValueError, KeyError, ZeroDivisionError):
        raise ShellSyntaxError(f"{expression}: bad expression") from None
