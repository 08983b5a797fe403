"""Whatever becomes of its output or its folder, a command ends without a traceback."""

import os
import subprocess
import sys

import pytest

from pytest_mobsmoke.cli.main import main

COMMAND = [sys.executable, "-m", "pytest_mobsmoke"]


def test_a_reader_that_has_gone_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        ran = subprocess.run([*COMMAND, "--help"], stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert (ran.returncode, ran.stderr) == (141, b"")


def test_a_character_that_the_terminal_lacks_is_spelt_out(tmp_path):
    (tmp_path / "a.ad").write_text("\u00f6ffne\n", encoding="utf-8")
    env = {**os.environ, "PYTHONIOENCODING": "ascii"}
    ran = subprocess.run([*COMMAND, "lint", tmp_path], env=env, capture_output=True, check=False)
    assert (rb"\xf6ffne" in ran.stdout, ran.stderr) == (True, b"")


@pytest.mark.parametrize("command", ["lint", "devices", "doctor", "test"])
def test_a_folder_that_was_deleted_is_an_error(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert main([command]) == 1
    assert "current folder no longer exists" in capsys.readouterr().err
