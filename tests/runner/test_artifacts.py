import json
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.file_names import safe_name
from pytest_mobsmoke.runner import artifact_claims
from pytest_mobsmoke.runner.artifacts import ArtifactStore

AWKWARD = [
    "..",
    "../../up",
    "/abs",
    "C:\\x",
    "a:b",
    "a/b",
    "A/B",
    "<b>",
    "",
    ".",
    "NUL",
    "\0\ud800",
]
AWKWARD += ["x" * 300, "x" * 150 + "y" + "x" * 150, "注" * 300, ".mobsmoke"]
WORKER = """
import sys
from pathlib import Path
from pytest_mobsmoke.runner.artifacts import ArtifactStore
store = ArtifactStore(Path(sys.argv[1]), *sys.argv[2:])
for n in range(20):
    path = store.attempt("Pixel", f"flow{n}", 1).path_for("log.txt")
    path.write_text("log")
    print(path)
print(flush=True)
sys.stdin.read()
"""


def contents(root):
    paths = (path.relative_to(root) for path in root.rglob("*"))
    return {path.as_posix() for path in paths if path.parts[0] not in (".mobsmoke", ".gitignore")}


def write(store, device="Pixel_8", test="smoke/pay.ad::pay", name="log.txt", number=1):
    path = store.attempt(device, test, number).path_for(name)
    path.write_text("ours")
    return path


def finished_run(root):
    with closing(ArtifactStore(root)) as store:
        store.clear_stale()
        store.claim("index.html").write_text("page")
        return write(store)


def clear(root):
    with closing(ArtifactStore(root)) as store:
        store.clear_stale()


def worker(*arguments):
    command = [sys.executable, "-c", WORKER, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@pytest.fixture
def root(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def store(root):
    with closing(ArtifactStore(root)) as store:
        yield store


def test_an_attempt_creates_nothing_until_used(store, root):
    store.attempt("Pixel_8", "pay", 1)
    assert not root.exists()


def test_attempts_share_their_tests_folder(store):
    assert [store.relative(write(store, number=number)) for number in (1, 2, 1)] == [
        "Pixel_8/smoke-pay/attempt-1/log.txt",
        "Pixel_8/smoke-pay/attempt-2/log.txt",
        "Pixel_8/smoke-pay/attempt-1-2/log.txt",
    ]


def test_awkward_names_stay_inside_and_never_collide(store, root):
    attempt = store.attempt("d", "t", 1)
    paths = [attempt.path_for(name) for name in AWKWARD * 2]
    paths += [write(store, device=name) for name in AWKWARD]
    paths += [write(store, test=name) for name in [*AWKWARD, "a/pay.ad::pay", "b/pay.ad::pay"]]
    assert len({str(path).casefold() for path in paths}) == len(paths)
    assert {path.resolve().parents[3] for path in paths} == {root.resolve()}
    for name in AWKWARD:
        claimed = store.claim(name)
        claimed.write_text("sent back")
        assert claimed.resolve().is_relative_to(root.resolve())
    store.close()
    clear(root)
    assert contents(root) == set()


@given(st.text(max_size=200))
def test_any_text_becomes_one_plain_name(text):
    name = safe_name(text)
    assert 0 < len(name.encode()) <= 81
    assert not set(name) & set('/\\:*?"<>| ')
    assert name == name.strip(".")


def test_a_rerun_in_the_project_folder_removes_ours_and_nothing_else(tmp_path):
    (tmp_path / "Pixel_8").mkdir()
    (tmp_path / "index.html").write_text("mine")
    log = finished_run(tmp_path)
    assert (tmp_path / "index-2.html").read_text() == "page"
    log.with_name("notes.txt").write_text("mine")
    clear(tmp_path)
    assert [p.read_text() for p in map(tmp_path.joinpath, contents(tmp_path)) if p.is_file()] == [
        "mine",
        "mine",
    ]
    log.with_name("notes.txt").unlink()
    clear(tmp_path)
    assert contents(tmp_path) == {"Pixel_8", "index.html"}
    assert not (tmp_path / ".gitignore").exists()


def test_reruns_reuse_the_same_paths_and_leave_no_records(root):
    assert finished_run(root) == finished_run(root)
    assert (root / ".gitignore").read_text() == "*\n"
    assert "index-2.html" not in contents(root)
    clear(root)
    assert [path.name for path in (root / ".mobsmoke").iterdir()] == [".gitignore"]


def test_a_page_that_someone_replaced_is_theirs(root):
    finished_run(root)
    (root / "index.html").write_text("mine")
    finished_run(root)
    assert (root / "index.html").read_text() == "mine"


def test_a_run_killed_after_writing_its_page_leaves_no_stale_page(root):
    code = (
        "import os, sys, pathlib; from pytest_mobsmoke.runner.artifacts import ArtifactStore;"
        "store = ArtifactStore(pathlib.Path(sys.argv[1]));"
        "store.claim('index.html').write_text('<meta name=\"generator\" content=\"mobsmoke\">');"
        "os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", code, root], check=True)
    clear(root)
    assert contents(root) == set()


def test_links_are_never_followed(root, tmp_path):
    log = finished_run(root)
    elsewhere = (root / "Pixel_8").rename(tmp_path / "elsewhere")
    (root / "Pixel_8").symlink_to(elsewhere)
    before = contents(elsewhere)
    assert finished_run(root).parts[-4] == "Pixel_8-2"
    assert log.exists()
    assert contents(elsewhere) == before


def test_a_linked_records_folder_is_refused(root, tmp_path):
    root.mkdir()
    (root / ".mobsmoke").symlink_to(tmp_path)
    with pytest.raises(InvalidArgsError, match="lists its artifacts"):
        clear(root)


@pytest.mark.parametrize("name", ["../a/attempt-1/x", "{outside}/a/attempt-1/x", "setup.py"])
def test_tampered_records_delete_nothing(root, tmp_path, name):
    finished_run(root)
    name = name.format(outside=tmp_path)
    victim = root / name
    victim.parent.mkdir(parents=True, exist_ok=True)
    victim.write_text("mine")
    records = root / ".mobsmoke"
    record = records / f"{artifact_claims._digest(name.casefold().encode())}.json"
    record.write_text(json.dumps(["0" * 16, name, False, ""]))
    for number, junk in enumerate(["", "{", "7", "[1, 2]", '["../x", "a"]', '[1, "a"]']):
        (records / f"{number}.json").write_text(junk)
    clear(root)
    assert victim.read_text() == "mine"


def test_workers_share_a_root_and_their_files_last_as_long_as_the_run(store, root):
    store.clear_stale()
    with worker(root, store.run_id) as one, worker(root, store.run_id) as two:
        paths = one.communicate()[0].splitlines() + two.communicate()[0].splitlines()
    assert len(set(filter(None, paths))) == 40
    clear(root)
    assert len(list(root.rglob("log.txt"))) == 40
    store.close()
    clear(root)
    assert contents(root) == set()


def test_a_run_keeps_its_files_until_it_is_killed(root):
    with worker(root) as other:
        while other.stdout.readline().strip():
            pass
        clear(root)
        assert len(list(root.rglob("log.txt"))) == 20
        other.kill()
    clear(root)
    assert contents(root) == set()
