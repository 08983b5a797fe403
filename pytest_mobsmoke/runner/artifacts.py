"""The artifacts folder: safe, unique paths in it, and removal of what earlier runs left.

Each path that we hand out has a claim, a small file in `.mobsmoke/` that is named after the path
in lower case and created exclusively. Claims keep processes from choosing the same name, on any
file system, and are the only list from which anything is deleted. A run holds a lock while it
goes on, so its claims are left alone.
"""

from __future__ import annotations

import hashlib
import itertools
import json
import os
import re
import unicodedata
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from pytest_mobsmoke.core.errors import InvalidArgsError, MobError

if TYPE_CHECKING:
    from filelock import BaseFileLock

# Shows that a page is ours when its run was killed before it could record the page's digest.
PAGE_MARK = '<meta name="generator" content="mobsmoke">'

_RECORDS = ".mobsmoke"
_NAME_BYTES = 80
_IN_ATTEMPT = re.compile(r"[^/]+/[^/]+/attempt-[\d-]+/.+")
_RUN_ID = re.compile(r"[0-9a-f]{16}")
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def safe_name(text: str) -> str:
    """One path component that every file system, archive and URL can hold."""
    name = re.sub(r"(?:[^\w.]|\.{2,})+", "-", unicodedata.normalize("NFC", text)).strip(".-")
    raw = name.encode()
    if len(raw) > _NAME_BYTES:
        half = _NAME_BYTES // 2
        name = (raw[: half - 1] + b"-" + raw[-half:]).decode(errors="ignore")
    return f"_{name}" if not name or _RESERVED_ON_WINDOWS.match(name) else name


def numbered(stem: str, suffix: str = "") -> Iterator[str]:
    """Names to try in turn: `log.txt`, `log-2.txt`, and so on."""
    yield stem + suffix
    yield from (f"{stem}-{number}{suffix}" for number in itertools.count(2))


class _Claim(NamedTuple):
    run: str
    path: str
    folder: bool = False
    # Of a file outside the attempt folders, where people may since have put one of their own.
    digest: str = ""


class ArtifactStore:
    def __init__(self, root: Path, run_id: str = "") -> None:
        """Workers pass their controller's `run_id`, so their files last as long as its run."""
        self.root = root
        self.run_id = run_id or os.urandom(8).hex()
        self._owns_run = not run_id
        self._begun = False
        self._claims = _Claims(root.absolute(), self.run_id)
        self._test_folders: dict[tuple[str, str], str] = {}
        self._closing = ExitStack()
        weakref.finalize(self, self._closing.close)

    def clear_stale(self) -> None:
        """Remove what finished runs wrote, and mark this run as going on."""
        # A full disk is reported by whatever first needs to write, and may need this to empty it.
        with suppress(OSError):
            self._begin()
        self._claims.remove_finished()

    def attempt(self, device_name: str, test_name: str, number: int) -> AttemptFolder:
        return AttemptFolder(self, (device_name, test_name), number)

    def claim(self, relative: str | Path) -> Path:
        """A free path for a new file, as near to `relative` as is safe."""
        self._begin()
        *folders, name = PurePosixPath(Path(relative).as_posix()).parts or ("",)
        parent = ""
        for folder in folders:
            parent = self._claims.shared_folder(parent, folder)
        claimed = self._claims.new_file(parent, name)
        if not _IN_ATTEMPT.fullmatch(claimed):
            self._closing.callback(self._claims.seal, claimed)
        return self._claims.root / claimed

    def relative(self, path: Path) -> str:
        return path.absolute().relative_to(self._claims.root).as_posix()

    def close(self) -> None:
        """End the run, after its last file is written. The next run may then clear it."""
        self._closing.close()
        self._begun = False

    def _begin(self) -> None:
        if self._begun:
            return
        self._claims.prepare()
        if self._owns_run:
            lock = self._claims.lock(self.run_id)
            lock.acquire()
            self._closing.callback(_drop, lock)
        self._begun = True

    def _new_attempt_folder(self, key: tuple[str, str], number: int) -> str:
        self._begin()
        known = self._test_folders.get(key)
        if known is None or not (self._claims.root / known).is_dir():
            # A flow's id repeats its file's name: `smoke/pay.ad::pay`.
            test = re.sub(r"\.ad::[^:/]*$", "", key[1])
            known = self._claims.new_folder(self._claims.shared_folder("", key[0]), test)
            self._test_folders[key] = known
        return self._claims.new_folder(known, f"attempt-{number}")


class AttemptFolder:
    """`<device>/<test>/attempt-N/`, which exists only once a file in it is asked for."""

    def __init__(self, store: ArtifactStore, key: tuple[str, str], number: int) -> None:
        self._store = store
        self._key = key
        self._number = number
        self._folder = ""
        self._files: list[str] = []

    def create(self) -> Path:
        with self._explaining_errors():
            self._folder = self._folder or self._store._new_attempt_folder(self._key, self._number)
        return self._store._claims.root / self._folder

    def path_for(self, file_name: str) -> Path:
        """A free path for a new file. Asking twice for one name gives two paths."""
        self.create()
        with self._explaining_errors():
            self._files.append(self._store._claims.new_file(self._folder, file_name))
        return self._store._claims.root / self._files[-1]

    def relative(self, path: Path) -> str:
        return self._store.relative(path)

    def discard(self) -> None:
        """Remove the attempt's files, and the folders that this leaves empty."""
        if not self._folder:
            return
        folder = PurePosixPath(self._folder)
        for path in [*self._files, folder, folder.parent, folder.parent.parent]:
            self._store._claims.remove_own(str(path))
        if not (self._store._claims.root / folder.parent).exists():
            self._store._test_folders.pop(self._key, None)
        self._folder, self._files = "", []

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise MobError(f"cannot write to {self._store.root}: {error.strerror}") from None


class _Claims:
    """One run's view of the claims. Paths are POSIX strings relative to the root."""

    def __init__(self, root: Path, run: str) -> None:
        self.root = root
        self._run = run
        self._records = root / _RECORDS

    def prepare(self) -> None:
        if self._records.is_symlink() or self._records.is_file():
            raise InvalidArgsError(
                f"{self._records} is not the folder in which mobsmoke lists its artifacts",
                hint="Remove it, or choose another folder with --mob-artifacts.",
            )
        for folder in (self.root, self._records):
            with suppress(FileExistsError):
                folder.mkdir(parents=True)
                (folder / ".gitignore").write_bytes(b"*\n")

    def lock(self, run: str) -> BaseFileLock:
        from filelock import FileLock

        return FileLock(self._records / f"{run}.lock", thread_local=False)

    def shared_folder(self, parent: str, name: str) -> str:
        """A real folder that other tests, runs and people may use too."""
        for path in _candidates(parent, safe_name(name)):
            claim = self._read(self._record(path))
            if claim and (claim.path != path or not claim.folder):
                continue  # Taken by a file, or by a name that differs only in case.
            with suppress(FileExistsError):
                (self.root / path).mkdir()
                self._take(_Claim(self._run, path, folder=True))
            if (self.root / path).is_dir() and not (self.root / path).is_symlink():
                break
        return path

    def new_folder(self, parent: str, name: str) -> str:
        path = self._first_free(_candidates(parent, safe_name(name)), folder=True)
        (self.root / path).mkdir(parents=True, exist_ok=True)
        return path

    def new_file(self, parent: str, name: str) -> str:
        safe = PurePosixPath(safe_name(name))
        return self._first_free(_candidates(parent, safe.stem, safe.suffix), folder=False)

    def seal(self, path: str) -> None:
        with suppress(OSError):
            claim = _Claim(self._run, path, digest=_digest((self.root / path).read_bytes()))
            self._record(path).write_bytes(json.dumps(claim).encode())

    def remove_own(self, path: str) -> None:
        claim = self._read(self._record(path))
        if claim and (claim.run, claim.path) == (self._run, path):
            self._remove(claim)

    def remove_finished(self) -> None:
        claims = [claim for claim in map(self._read, self._records.glob("*.json")) if claim]
        runs = {claim.run for claim in claims} - {self._run}
        with ExitStack() as held:
            finished = set()
            for run in runs:
                lock = self.lock(run)
                with suppress(OSError):  # Its `Timeout` is one: the run is still going.
                    lock.acquire(blocking=False)
                    held.callback(_drop, lock)
                    finished.add(run)
            # Files go before their folders. A record is read again, as another run may have
            # cleared it and claimed the name in the meantime.
            for claim in sorted(claims, key=lambda claim: claim.path, reverse=True):
                if claim.run in finished and self._read(self._record(claim.path)) == claim:
                    self._remove(claim)

    def _remove(self, claim: _Claim) -> None:
        path = self.root / claim.path
        # The claim on what cannot be removed yet is kept for a later run.
        with suppress(OSError):
            if self._is_unchanged(claim):
                path.rmdir() if claim.folder else path.unlink()
            self._record(claim.path).unlink()

    def _is_unchanged(self, claim: _Claim) -> bool:
        path = self.root / claim.path
        if Path(os.path.realpath(path)) != self.root.resolve() / claim.path:
            return False  # It is, or lies behind, a link.
        if claim.folder:
            return path.is_dir()
        if not path.is_file() or _IN_ATTEMPT.fullmatch(claim.path):
            return path.is_file()
        content = path.read_bytes()
        return _digest(content) == claim.digest if claim.digest else PAGE_MARK.encode() in content

    def _first_free(self, candidates: Iterator[str], *, folder: bool) -> str:
        return next(
            path
            for path in candidates
            if not os.path.lexists(self.root / path) and self._take(_Claim(self._run, path, folder))
        )

    def _take(self, claim: _Claim) -> bool:
        try:
            with self._record(claim.path).open("xb") as file:
                file.write(json.dumps(claim).encode())
        except FileExistsError:
            return False
        return True

    def _record(self, path: str) -> Path:
        return self._records / f"{_digest(path.casefold().encode())}.json"

    def _read(self, record: Path) -> _Claim | None:
        """Nothing for a record that is damaged, or names a path we would never hand out."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            claim = _Claim(*json.loads(record.read_bytes()))
            plain = all(re.fullmatch(r"\w[\w.-]*", part) for part in claim.path.split("/"))
            if plain and _RUN_ID.fullmatch(claim.run) and record == self._record(claim.path):
                return claim
        return None


def _candidates(parent: str, stem: str, suffix: str = "") -> Iterator[str]:
    return numbered(f"{parent}/{stem}" if parent else stem, suffix)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _drop(lock: BaseFileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
