"""toybox's commands for files and lines."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_mobsmoke.virtual.android.shell.call import Call, CommandError, command, to_text

_CLASSES = {"[:space:]": r"\s", "[:digit:]": r"\d", "[:alpha:]": "A-Za-z", "[:alnum:]": r"A-Za-z\d"}


@contextmanager
def touching(call: Call, path: str) -> Iterator[None]:
    """Turns a file's error into the command's."""
    try:
        yield
    except OSError as error:
        raise CommandError(f"{call.name}: {path}: {error.strerror}") from None


def _read(call: Call, path: str) -> bytes:
    with touching(call, path):
        return call.device.files.read(path)


async def _input(call: Call, paths: list[str]) -> bytes:
    if not paths:
        return await call.streams.stdin.read()
    return b"".join(_read(call, path) for path in paths)


async def _lines(call: Call, paths: list[str]) -> list[str]:
    text = to_text(await _input(call, paths))
    return text.removesuffix("\n").split("\n") if text else []


@command("cat")
async def cat(call: Call) -> None:
    for paths in [[path] for path in call.args] or [[]]:
        call.streams.out(await _input(call, paths))


@command("md5sum")
async def md5sum(call: Call) -> None:
    for paths in [[path] for path in call.args] or [[]]:
        data = await _input(call, paths)
        digest = hashlib.md5(data, usedforsecurity=False)
        call.print(f"{digest.hexdigest()}  {paths[0] if paths else '-'}")


@command("head", "tail")
async def head_or_tail(call: Call) -> None:
    call.args[:1] = [re.sub(r"^-(\d+)$", r"-n\1", word) for word in call.args[:1]]
    options, paths = call.options("n:c:")
    amount = options.get("-c") or options.get("-n", "10")
    data = await _input(call, paths)
    units = (
        [data[at : at + 1] for at in range(len(data))] if "-c" in options else data.splitlines(True)
    )
    start = int(amount) - 1 if amount.startswith("+") else len(units) - int(amount)
    call.streams.out(
        b"".join(units[: int(amount)] if call.name == "head" else units[max(0, start) :])
    )


@command("wc")
async def wc(call: Call) -> None:
    options, paths = call.options("lcw")
    data = await _input(call, paths)
    totals = {"-l": data.count(b"\n"), "-w": len(data.split()), "-c": len(data)}
    call.print(" ".join([*(str(totals[flag]) for flag in options or totals), *paths]))


@command("cut")
async def cut(call: Call) -> None:
    options, paths = call.options("d:f:")
    separator, wanted = options.get("-d", "\t"), options.get("-f", "").split(",")
    for line in await _lines(call, paths):
        fields = line.split(separator)
        call.print(separator.join(fields[int(n) - 1] for n in wanted if int(n) <= len(fields)))


@command("grep")
async def grep(call: Call) -> int:
    pairs, rest = call.option_pairs("EFaivqcoswm:A:B:e:")
    options = dict(pairs)
    patterns = [value for flag, value in pairs if flag == "-e"]
    if not patterns:
        patterns, rest = rest[:1], rest[1:]
    pattern = _compile(patterns, options)
    lines = await _lines(call, rest)
    hits = [n for n, line in enumerate(lines) if bool(pattern.search(line)) != ("-v" in options)]
    hits = hits[: int(options.get("-m", len(hits)))]
    before, after = int(options.get("-B", 0)), int(options.get("-A", 0))
    if "-c" in options:
        call.print(str(len(hits)))
    elif "-o" in options:
        call.print(*(found[0] for hit in hits for found in pattern.finditer(lines[hit])))
    elif "-q" not in options:
        shown = {n for hit in hits for n in range(max(0, hit - before), hit + after + 1)}
        call.print(*(line for n, line in enumerate(lines) if n in shown))
    return int(not hits)


def _compile(patterns: list[str], options: dict[str, str]) -> re.Pattern[str]:
    def translate(pattern: str) -> str:
        if "-F" in options:
            return re.escape(pattern)
        for name, letters in _CLASSES.items():
            pattern = pattern.replace(name, letters)
        if "-E" in options:
            return pattern
        # In a basic expression these are operators only behind a backslash.
        return re.sub(r"(\\?)([|+?(){}])", lambda m: m[2] if m[1] else f"\\{m[2]}", pattern)

    if not patterns:
        raise CommandError("grep: no REGEX", 2)
    either = "|".join(map(translate, patterns))
    try:
        flags = re.IGNORECASE if "-i" in options else re.NOFLAG
        return re.compile(rf"\b(?:{either})\b" if "-w" in options else either, flags)
    except re.error as error:
        raise CommandError(f"grep: bad regex '{either}': {error}", 2) from None


@command("ls")
def ls(call: Call) -> None:
    files = call.device.files
    for path in call.options("1a")[1] or ["/"]:
        if not files.is_folder(path):
            _read(call, path)
        call.print(*(files.children(path) if files.is_folder(path) else [path]))


@command("stat")
def stat(call: Call) -> None:
    options, paths = call.options("c:")
    if options.get("-c") != "%s":
        raise CommandError("stat: a virtual device gives the size only; pass -c %s")
    call.print(*(str(len(_read(call, path))) for path in paths))


@command("rm")
def rm(call: Call) -> None:
    options, paths = call.options("rf")
    for path in paths:
        if "-f" not in options or call.device.files.exists(path):
            with touching(call, path):
                call.device.files.remove(path)


@command("mkdir")
def mkdir(call: Call) -> None:
    for path in call.options("p")[1]:
        with touching(call, path):
            call.device.files.make_folder(path)


@command("cp", "mv")
def copy(call: Call) -> None:
    source, target = call.options("f")[1]
    with touching(call, target):
        call.device.files.write(target, _read(call, source))
        if call.name == "mv":
            call.device.files.remove(source)
