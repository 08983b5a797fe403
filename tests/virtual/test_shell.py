import os
import shlex
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.labs import ANDROID, SHOP
from tests.support.needs import program

reuses_the_lab = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
SHOW = r"printf '<%s>'"


def on_device(lab, line):
    result = lab.control(ANDROID, "shell", line=line)
    return result["out"], result["status"]


def in_mksh(line, folder):
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C"}
    arguments = [program("mksh"), "-c", line]
    done = subprocess.run(arguments, input=b"", capture_output=True, cwd=folder, env=environment)
    return done.stdout.decode(), done.returncode


@pytest.mark.parametrize(
    "line",
    [
        f"{SHOW} a 'b c' \"d e\" f\\ g '' a#b #c",
        f"V='a  b'; {SHOW} $V \"$V\" x${{V}}y $NONE \"$NONE\" '$V'",
        f'{SHOW} $(echo a b) "$(echo "a  b")" `echo c` $((2 * (3 + 4)))',
        f"V=a.b.c; {SHOW} ${{V#*.}} ${{V##*.}} ${{V%.*}} ${{V%%.*}} ${{N:-d}} ${{V:+e}}",
        f"{SHOW} a{{b,c}}d '{{b,c}}' {{}} /nothing/*",
        "false; echo $?; true && echo a || echo b; false && echo c || echo d; ! true",
        "echo one; nonsense 2>/dev/null; echo $?",
        "(exit 3); echo $?; { echo a; echo b; } | tail -n 1; exit 4; echo never",
        "printf 'a\\nb|c\\nd\\n' | grep 'b|c'; printf 'a\\nd\\n' | grep -c -E 'a|d'",
        "for n in 1 2 3; do if [ $n -eq 2 ]; then continue; else echo $n; fi; done",
        "printf 'a b c\\n' | while read x y; do echo $y; done",
        "case abc in x|a*) echo yes;; *) echo no;; esac",
        "X=$(false); echo $?; Y=1 sh -c 'echo $Y'; echo [$Y]",
        "echo err >&2; echo both 2>&1; echo 'a\\nb'",
        "echo a; echo 'unclosed",
        "echo a; echo (b)",
        "echo a &; echo b",
        "echo a;; echo b",
        "echo a | | cat",
        "echo a &&",
        "echo a >",
        "; echo a",
        "if true; then echo a",
    ],
)
def test_a_line_does_what_it_does_in_mksh(lab, line, tmp_path):
    assert on_device(lab, line) == in_mksh(line, tmp_path)


FRAGMENTS = [
    "a",
    "é",
    " ",
    "\t",
    "'",
    '"',
    "\\ ",
    "\\\\",
    '\\"',
    "\\'",
    "\\$",
    "$V ",
    "${V}",
    "#",
    "=",
]


@reuses_the_lab
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=10))
def test_words_split_as_in_mksh(lab, tmp_path, fragments):
    line = f"V=' x  y'; {SHOW} {''.join(fragments)}"
    assert on_device(lab, line) == in_mksh(line, tmp_path)


@reuses_the_lab
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_quoted_text_stays_text(lab, text):
    assert on_device(lab, f"printf %s {shlex.quote(text)}") == (text, 0)


@reuses_the_lab
@given(st.text("ab $(){}`'\"\\;&|<>#*?=!\n-", max_size=14))
def test_no_line_upsets_the_lab(lab, line):
    assert 0 <= on_device(lab, line)[1] <= 255


def test_an_unquoted_ampersand_cuts_a_deep_link_short(adb):
    adb.shell("am start -W -d shop://about?a=1&b=2; sleep 0.05")
    assert "query: a=1" in adb.app("texts")


def test_files_can_be_written_only_where_the_shell_user_may(adb):
    assert adb.shell("echo a > /sdcard/f; echo b >> /sdcard/f; cat < /sdcard/f") == "a\nb\n"
    assert "Read-only file system" in adb.shell("echo a > /system/f")
    assert adb.shell("rm /sdcard/f; cat /sdcard/f") == "cat: /sdcard/f: No such file or directory\n"


def test_an_apps_files_are_reached_through_run_as_until_its_data_is_cleared(adb):
    adb.shell(f"run-as {SHOP} sh -c 'mkdir -p prefs && echo kept > prefs/a'")
    assert adb.shell(f"run-as {SHOP} cat prefs/a") == "kept\n"
    assert "Permission denied" in adb.shell(f"cat /data/data/{SHOP}/prefs/a")
    assert "No such file" in adb.shell(f"pm clear {SHOP}; run-as {SHOP} cat prefs/a")


def test_exec_keeps_the_shells_pid_and_an_app_cannot_be_killed(adb):
    pid = adb.control("launch")
    assert "Operation not permitted" in adb.shell(f"kill -9 {pid}")
    stream = adb.open("shell:echo $$; exec screenrecord /sdcard/v.mp4")
    recorder = stream.recv(100).decode().strip()
    assert adb.shell("pidof screenrecord") == f"{recorder}\n"
    adb.shell(f"kill -2 {recorder}")
    assert stream.recv(100) == b""
    assert adb.shell("cat /sdcard/v.mp4").endswith("moov")
