import os

import pytest

from grader.errors import UsageError
from grader.files import cache_folder, write_atomically

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def test_a_link_is_replaced_and_not_followed(tmp_path):
    kept, link = tmp_path / "kept", tmp_path / "link"
    kept.write_bytes(b"old")
    link.symlink_to(kept)
    write_atomically(link, b"new")
    assert (kept.read_bytes(), link.read_bytes(), link.is_symlink()) == (b"old", b"new", False)


@pytest.mark.parametrize("name", ["folder", "file/below"])
def test_a_failure_is_one_clear_line_and_leaves_nothing(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match=f"Cannot write .*{name}"):
        write_atomically(tmp_path / name, b"")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "folder"]


@as_root
def test_what_root_makes_belongs_to_the_owner_of_the_folder(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    os.chown(home, 4321, 4322)
    write_atomically(home / "a" / "b" / "file", b"")
    assert [(p.stat().st_uid, p.stat().st_gid) for p in home.rglob("*")] == [(4321, 4322)] * 3


@pytest.fixture
def caches(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "caches"))
    return tmp_path.resolve() / "caches"


def test_the_cache_is_private(caches):
    assert cache_folder() == caches / "grader"
    assert (caches / "grader").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("name", [".", "grader"])
def test_a_cache_that_others_can_write_is_not_used(caches, name):
    assert cache_folder()
    (caches / name).chmod(0o777)
    assert cache_folder() is None


@as_root
@pytest.mark.parametrize("name", [".", "grader"])
def test_a_cache_that_another_user_owns_is_not_used(caches, name):
    assert cache_folder()
    os.chown(caches / name, 4321, 4321)
    assert cache_folder() is None


def test_there_may_be_no_place_for_a_cache(caches):
    caches.touch()
    assert cache_folder() is None
