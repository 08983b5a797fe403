"""Small file systems that really fill up."""

import errno
import itertools
import subprocess
from contextlib import contextmanager


@contextmanager
def small_disk(folder):
    """Gives whether one is mounted there, which takes root on Linux."""
    folder.mkdir(parents=True, exist_ok=True)
    command = ["mount", "-t", "tmpfs", "-o", "size=2m,nr_inodes=200", "tmpfs", folder]
    mounted = subprocess.run(command, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder, *, inodes):
    """Use up every block, and with `inodes` the room for new files and folders too."""
    assert folder.is_mount()
    with _until_full():
        (folder / "filler").write_bytes(bytes(4 << 20))
    if inodes:
        with _until_full():
            for number in itertools.count():
                (folder / f"filler-{number}").touch()


def make_room(folder):
    for filler in folder.glob("filler*"):
        filler.unlink()


@contextmanager
def _until_full():
    try:
        yield
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
