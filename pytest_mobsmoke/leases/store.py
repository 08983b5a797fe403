"""The folder of locks and records that every OS user of the machine shares.

Anyone may write there, so nothing in it is trusted: links are not followed, a file that exists is
never written into, and a record that is large or malformed counts as absent.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import DeviceBlockedError, InvalidArgsError
from pytest_mobsmoke.devices.device import Device

VERSION = 1
MAX_RECORD_BYTES = 1 << 20
_GUARD_SECONDS = 30
_NO_LINKS_OR_PIPES = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_open_locks: set[FileLock] = set()


def state_folder() -> Path:
    if chosen := os.environ.get("MOBSMOKE_STATE_DIR"):
        return Path(chosen).expanduser().resolve()
    if sys.platform == "win32":
        import platformdirs

        return platformdirs.site_data_path("mobsmoke", appauthor=False)
    # TMPDIR differs by user, and /tmp would lose a phone's ledger when the host restarts.
    return Path("/var/tmp/mobsmoke")


class Store:
    def __init__(self) -> None:
        self.folder = state_folder()
        with self._explaining_errors(), suppress(FileExistsError):
            self.folder.mkdir(parents=True)
            # Not sticky: the next holder replaces records that another user wrote.
            self.folder.chmod(0o777)
        if self.folder.is_symlink() or not self.folder.is_dir():
            raise self._unusable("it is a link or a file, not a folder")

    def path(self, device: Device, suffix: str) -> Path:
        digest = hashlib.sha256(f"{device.host}/{device.id}".encode()).hexdigest()[:12]
        return self.folder / f"{re.sub(r'[^A-Za-z0-9-]', '_', device.id)[:60]}-{digest}.{suffix}"

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Held briefly around every look at, or change of, who has a device. Not reentrant."""
        deadline = Deadline(_GUARD_SECONDS)
        while not (lock := self.try_lock(self.folder / "guard.lock")):
            if deadline.expired:
                raise self._unusable(f"a process has held guard.lock for {_GUARD_SECONDS} s")
            time.sleep(0.003)
        try:
            yield
        finally:
            lock.release()

    def try_lock(self, path: Path) -> FileLock | None:
        from filelock import lock_descriptor

        with self._explaining_errors():
            lock = FileLock(_open_lock_file(path))
            try:
                if lock_descriptor(lock.descriptor, blocking=False):
                    if os.utime in os.supports_fd:
                        # Cleaners of /var/tmp delete files that look unused for weeks.
                        os.utime(lock.descriptor)
                    return lock
            except BaseException:
                lock.close()
                raise
            lock.close()
            return None

    def is_locked(self, path: Path) -> bool:
        """Ask under the guard, so that nobody takes this look for a holder."""
        if not os.path.lexists(path):
            return False
        if lock := self.try_lock(path):
            lock.release()
        return lock is None

    def read(self, path: Path) -> dict[str, Any]:
        """Empty when there is no sound record."""
        try:
            record = read_json_object(path)
        except (OSError, ValueError):
            return {}
        version = record.pop("version", None)
        if isinstance(version, int) and version > VERSION:
            raise DeviceBlockedError(
                f"{path} was written by a newer pytest-mobsmoke",
                hint="Upgrade this one, or delete that file if no such run is left.",
            )
        return record if version == VERSION else {}

    def write(self, path: Path, record: Mapping[str, Any]) -> None:
        data = json.dumps({"version": VERSION, **record}).encode()
        if len(data) > MAX_RECORD_BYTES:
            raise InvalidArgsError(f"{path.name} would be over {MAX_RECORD_BYTES >> 20} MB")
        with self._explaining_errors(), draft_of(path, data, 0o644) as draft:
            draft.replace(path)

    def remove(self, path: Path) -> None:
        with self._explaining_errors():
            path.unlink(missing_ok=True)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._unusable(str(error)) from None

    def _unusable(self, cause: str) -> DeviceBlockedError:
        return DeviceBlockedError(
            f"cannot keep leases in {self.folder}: {cause}",
            hint="Mend that, or set MOBSMOKE_STATE_DIR to a folder that every job can write.",
            reason="state_folder_unusable",
        )


class FileLock:
    """An open lock file. The system frees it when this process ends, however that happens."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        _open_locks.add(self)

    @property
    def held(self) -> bool:
        return self in _open_locks

    def release(self) -> None:
        from filelock import unlock_descriptor

        if self.held:
            # Closing is not enough while a child that is being started still has a copy.
            unlock_descriptor(self.descriptor)
            self.close()

    def close(self) -> None:
        _open_locks.remove(self)
        os.close(self.descriptor)


def read_json_object(path: Path) -> dict[str, Any]:
    """Raises `OSError` or `ValueError` for anything but a small plain file of one object."""
    with open(path, "rb", opener=lambda name, how: os.open(name, how | _NO_LINKS_OR_PIPES)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_RECORD_BYTES:
            raise ValueError("not a small plain file")
        try:
            record = json.loads(file.read(status.st_size))
        except RecursionError:
            raise ValueError("nested too deeply") from None
    if not isinstance(record, dict):
        raise ValueError("not an object")
    return record


@contextmanager
def draft_of(path: Path, data: bytes, mode: int) -> Iterator[Path]:
    """A new file beside `path`, to be moved into place so that nobody reads half of it."""
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        with draft.open("xb") as file:
            _set_mode(file.fileno(), mode)
            file.write(data)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _open_lock_file(path: Path) -> int:
    # Lock files are never deleted: two processes could then lock two files of one name.
    if not os.path.lexists(path):
        with draft_of(path, b"", 0o666) as draft, suppress(FileExistsError):
            os.link(draft, path)
    return os.open(path, os.O_RDWR | _NO_LINKS_OR_PIPES)


def _set_mode(descriptor: int, mode: int) -> None:
    if sys.platform != "win32":
        os.fchmod(descriptor, mode)


def _close_locks_in_child() -> None:
    for lock in list(_open_locks):
        lock.close()


if sys.platform != "win32":
    # A forked child would otherwise keep the device after its parent had been killed.
    os.register_at_fork(after_in_child=_close_locks_in_child)
