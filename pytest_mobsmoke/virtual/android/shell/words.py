"""Reading one shell word, with its quotes and `$` forms."""

import re

from pytest_mobsmoke.virtual.android.shell.syntax import (
    Arithmetic,
    Part,
    Script,
    ShellSyntaxError,
    Substitution,
    Text,
    Variable,
    Word,
)

WORD_ENDS = " \t\n;&|<>()"
_PLAIN = re.compile(r"[^ \t\n;&|<>()'\"\\$`}]+")
_NAME = re.compile(r"[A-Za-z_]\w*|[0-9?$!#@*-]", re.ASCII)
_BRACED = re.compile(r"\{([A-Za-z_]\w*|[0-9]+|[?$!#@*])(:?[-+]|##?|%%?|(?=\}))", re.ASCII)
_BACKQUOTED = re.compile(r"((?:[^`\\]|\\.)*)`", re.DOTALL)


class WordReader:
    def __init__(self, source: str) -> None:
        self.source = source
        self.at = 0

    def script(self, *closers: str) -> Script:
        raise NotImplementedError

    def take(self, text: str) -> bool:
        found = self.source.startswith(text, self.at)
        self.at += len(text) * found
        return found

    def scan(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.source, self.at):
            self.at = found.end()
        return found

    def _next(self) -> str:
        self.at += 1
        return self.source[self.at - 1 : self.at]

    def word(self, ends: str = WORD_ENDS) -> Word:
        parts: list[Part] = []
        while self.at < len(self.source) and self.source[self.at] not in ends:
            if plain := self.scan(_PLAIN):
                parts.append(Text(plain[0], False))
            elif self.take("'"):
                parts.append(Text(self._until("'", "no closing quote"), True))
            elif self.take('"'):
                parts += [Text("", True), *self._double_quoted()]
            elif self.take("\\"):
                if not self.take("\n"):
                    parts.append(Text(self._next() or "\\", True))
            else:
                parts.append(self._expansion(quoted=False))
        return tuple(parts)

    def _until(self, closer: str, complaint: str) -> str:
        end = self.source.find(closer, self.at)
        if end < 0:
            raise ShellSyntaxError(complaint)
        text, self.at = self.source[self.at : end], end + len(closer)
        return text

    def _sum(self) -> Word:
        """What stands between `$(` and its closing bracket, inner brackets included."""
        parts: list[Part] = []
        depth = 0
        while depth or not self.take(")"):
            if self.at >= len(self.source):
                raise ShellSyntaxError("no closing quote")
            depth += {"(": 1, ")": -1}.get(self.source[self.at], 0)
            parts.append(self._expansion(quoted=True))
        return tuple(parts)

    def _double_quoted(self) -> Word:
        parts: list[Part] = []
        while not self.take('"'):
            if self.at >= len(self.source):
                raise ShellSyntaxError("no closing quote")
            if not self.take("\\"):
                parts.append(self._expansion(quoted=True))
            elif (escaped := self._next()) != "\n":
                parts.append(Text(escaped if escaped in '$`"\\' else f"\\{escaped}", True))
        return tuple(parts)

    def _expansion(self, *, quoted: bool) -> Part:
        """The `$` or backquote form that starts here, or else one ordinary character."""
        if self.source.startswith("$((", self.at):
            self.take("$(")
            return Arithmetic(self._sum(), quoted)
        if self.take("$("):
            script = self.script(")")
            if not self.take(")"):
                raise ShellSyntaxError("syntax error: unmatched '('")
            return Substitution(script, quoted)
        if self.take("`"):
            if not (body := self.scan(_BACKQUOTED)):
                raise ShellSyntaxError("no closing quote")
            inner = re.sub(r"\\([$`\\])", r"\1", body[1])
            return Substitution(type(self)(inner).script(), quoted)
        if not quoted and self.take("$'"):
            escaped = self._until("'", "no closing quote").encode(errors="surrogateescape")
            raw = escaped.decode("unicode_escape").encode("latin-1", "replace")
            return Text(raw.decode(errors="surrogateescape"), True)
        if self.take("$"):
            return self._variable(quoted=quoted)
        return Text(self._next(), quoted)

    def _variable(self, *, quoted: bool) -> Part:
        if name := self.scan(_NAME):
            return Variable(name[0], quoted)
        if braced := self.scan(_BRACED):
            operand = self.word("}")
            if not self.take("}"):
                raise ShellSyntaxError("no closing quote")
            return Variable(braced[1], quoted, braced[2], operand)
        if self.take("{"):
            raise ShellSyntaxError(f"${{{self._until('}', 'no closing quote')}}}: bad substitution")
        # Outside quotes, $"text" is plain "text".
        return Text("" if not quoted and self.source.startswith('"', self.at) else "$", quoted)
