"""The shell's simple built-ins, and toybox's commands for time and processes."""

import asyncio
import operator
import re
import time

from pytest_mobsmoke.virtual.android.programs import SIGTERM, Program
from pytest_mobsmoke.virtual.android.shell.call import (
    COMMANDS,
    Call,
    CommandError,
    command,
    execute,
    to_bytes,
)
from pytest_mobsmoke.virtual.android.shell.interpreter import run_line

_SIGNALS = {"HUP": 1, "INT": 2, "QUIT": 3, "KILL": 9, "TERM": 15}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "0": "\0"}
_COMPARISONS = {name: getattr(operator, name[1:]) for name in "-eq -ne -lt -le -gt -ge".split()}


def _unescape(text: str) -> str:
    return re.sub(r"\\([ntr0\\])", lambda escape: _ESCAPES[escape[1]], text)


@command("true", ":")
def true(call: Call) -> int:
    return 0


@command("false")
def false(call: Call) -> int:
    return 1


@command("echo")
def echo(call: Call) -> None:
    flag = call.args[0] if call.args[:1] in (["-n"], ["-e"]) else ""
    # mksh's echo reads backslashes even without -e.
    text = _unescape(" ".join(call.args[bool(flag) :]))
    call.streams.out(to_bytes(text if flag == "-n" else f"{text}\n"))


@command("printf")
def printf(call: Call) -> None:
    template, values = _unescape(call.arg(0)), call.args[1:]

    def fill(slot: re.Match[str]) -> str:
        return "%" if slot[0] == "%%" else values.pop(0) if values else ""

    while True:
        left = len(values)
        call.streams.out(to_bytes(re.sub(r"%[%sd]", fill, template)))
        if len(values) in (0, left):
            return


@command("test", "[")
def test(call: Call) -> int:
    args, files = call.args[:-1] if call.name == "[" else call.args, call.device.files
    negated = args[:1] == ["!"]
    match args[negated:]:
        case ["-n", text] | [text]:
            holds = bool(text)
        case ["-z", text]:
            holds = not text
        case ["-e" | "-r" | "-f" | "-d" as kind, path]:
            is_folder = files.is_folder(path)
            holds = files.exists(path) and {"-f": not is_folder, "-d": is_folder}.get(kind, True)
        case [left, "=" | "==" | "!=" as sign, right]:
            holds = (left == right) != (sign == "!=")
        case [left, sign, right] if sign in _COMPARISONS:
            holds = _COMPARISONS[sign](int(left), int(right))
        case _:
            raise CommandError(f"/system/bin/sh: {call.name}: unexpected operator/operand", 2)
    return int(holds == negated)


@command("sh -c")
async def sh(call: Call) -> int:
    return await run_line(call.device, call.arg(0), call.streams, call.env)


@command("toybox")
async def run_rest(call: Call) -> int:
    return await execute(call.shifted())


@command("timeout")
async def timeout(call: Call) -> int:
    try:
        return await asyncio.wait_for(execute(call.shifted(2)), float(call.arg(0).rstrip("s")))
    except TimeoutError:
        return 124


@command("which", "command -v")
def which(call: Call) -> int:
    found = any(name.split()[0] == call.arg(0) for name in COMMANDS)
    call.print(*[f"/system/bin/{call.args[0]}"] * found)
    return int(not found)


@command("sleep")
async def sleep(call: Call) -> None:
    await asyncio.sleep(float(call.arg(0)))


@command("date")
def date(call: Call) -> None:
    _, rest = call.options("u")
    if rest and not rest[0].startswith("+"):
        raise CommandError("date: cannot set date: Operation not permitted")
    now = call.device.phone.now()
    fraction = f"{now % 1:.9f}"[2:]
    layout = rest[0][1:] if rest else "%a %b %d %H:%M:%S GMT %Y"
    layout = re.sub(r"%(\d?)N", lambda digits: fraction[: int(digits[1] or 9)], layout)
    call.print(time.strftime(layout.replace("%s", str(int(now))), time.gmtime(now)))


@command("id")
def identity(call: Call) -> None:
    call.print(
        "2000" if "-u" in call.args else "uid=2000(shell) gid=2000(shell) context=u:r:shell:s0"
    )


@command("getprop")
def getprop(call: Call) -> None:
    properties = call.device.properties
    if call.args:
        call.print(properties.get(call.args[0]) or "".join(call.args[1:2]))
    else:
        call.print(*(f"[{name}]: [{value}]" for name, value in sorted(properties.items())))


@command("setprop")
def setprop(call: Call) -> None:
    name, value = call.arg(0), call.arg(1)
    if not name.startswith(call.device.settable):
        raise CommandError(f"Failed to set property '{name}' to '{value}'.")
    call.device.properties[name] = value


@command("ps")
def ps(call: Call) -> None:
    options, _ = call.options("Aefwo:p:")
    usual = "USER,PID,PPID,VSZ,RSS,WCHAN,ADDR,S,NAME"
    columns = options.get("-o", usual).upper().split(",")
    rows = [columns]
    for each in call.device.processes():
        wanted = options.get("-p", "").split(",")
        if {"-A", "-e"} & set(options) or str(each.pid) in wanted or each.name == "sh":
            facts = {"USER": each.user, "PID": str(each.pid), "NAME": each.name, "ARGS": each.args}
            rows.append([({"S": "S", "PPID": "1"} | facts).get(column, "0") for column in columns])
    widths = {"USER": "<12", "NAME": "<27", "ARGS": "", "S": ""}
    for row in rows:
        cells = (
            f"{cell:{widths.get(name, '>5')}}" for name, cell in zip(columns, row, strict=True)
        )
        call.print(" ".join(cells).rstrip())


@command("pidof")
def pidof(call: Call) -> int:
    options, names = call.options("s")
    pids = [str(each.pid) for each in call.device.processes() if each.name in names]
    if pids:
        call.print(" ".join(pids[:1] if options else pids))
    return int(not pids)


def _signal_and_targets(call: Call) -> tuple[int, list[str]]:
    if call.arg(0) in ("-s", "-l"):
        name, targets = call.arg(1), call.args[2:]
    elif re.fullmatch(r"-[0-9A-Z]+", call.args[0]):
        name, targets = call.args[0][1:], call.args[1:]
    else:
        return SIGTERM, call.args
    return _SIGNALS.get(name.removeprefix("SIG")) or int(name), targets


def _send(program: Program | None, signal: int, pid: str) -> None:
    if program is None or program.user != "shell":
        reason = "Operation not permitted" if program else "No such process"
        raise CommandError(f"/system/bin/sh: kill: {pid}: {reason}")
    if signal:
        program.kill(signal)


@command("kill")
def kill(call: Call) -> None:
    signal, pids = _signal_and_targets(call)
    running = {str(each.pid): each for each in call.device.processes()}
    for pid in pids:
        _send(running.get(pid), signal, pid)


@command("pkill")
def pkill(call: Call) -> int:
    signal, words = _signal_and_targets(call)
    others = (each for each in call.device.processes() if each.name != "sh" and words)
    found = [each for each in others if words[-1] in (each.args if "-f" in words else each.name)]
    for program in found:
        _send(program, signal, str(program.pid))
    return int(not found)
