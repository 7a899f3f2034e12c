"""Staff learn which libraries are missing, and installing one regrades just those who import it."""

from contextlib import ExitStack

import pytest

from grader.classroom.grading.lacking import installed
from tests.support.classes import TINY_WORK, Person, write_files


def importing(module):
    source = TINY_WORK["right"]["stats.py"].decode()
    return {
        "stats.py": f"import {module}\n{source}".replace("x.sum()", f"{module}.sum(x)").encode()
    }


@pytest.fixture
def install(room, tmp_path, monkeypatch):
    """Three more students import `polarbears`, and one `walruses`. Gives the way to install."""
    for number, module in enumerate(["polarbears"] * 3 + ["walruses"], 7):
        room.people.append(Person(number, f"Student {number:03}", module, importing(module)))
    packages = tmp_path / "site-packages"
    packages.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=":")
    return lambda module: write_files({f"{module}.py": b"sum = sum"}, packages)


def test_installing_a_library_regrades_just_its_students(room, install, monkeypatch, capsys):
    assert room.run(room.download()) == 0
    for text in (capsys.readouterr().out, (room.out / "index.html").read_text()):
        assert "3 students import polarbears. It is not installed" in text
        assert "1 student imports walruses." in text
    assert room.result("000007").items[0].library == "polarbears"
    before = room.stored()
    assert room.run() == 0
    assert room.stored() == before and "3 students import" in capsys.readouterr().out

    monkeypatch.syspath_prepend(install("polarbears"))
    assert room.run() == 0
    regraded = {path.name[:6] for path, time in room.stored().items() if time != before[path]}
    assert regraded == {"000007", "000008", "000009"}
    assert [room.marks()[f"{n:06}"]["score"] for n in range(7, 11)] == ["6", "6", "6", "2"]
    assert "polarbears" not in capsys.readouterr().out

    room.fill("000010", "1.mean.values", "4")
    assert room.run() == 0
    assert "walruses" not in capsys.readouterr().out
    assert b'"library"' not in room.result("000010").to_json()


@pytest.mark.slow
def test_on_a_cluster_it_is_the_workers_libraries_that_count(room, install, tmp_path, capsys):
    from distributed import LocalCluster

    with ExitStack() as stack:
        options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
        cluster = stack.enter_context(LocalCluster(n_workers=1, threads_per_worker=1, **options))
        with cluster.get_client() as client:
            client.run(exec, f"import sys; sys.path.append({str(tmp_path / 'site-packages')!r})")
        scheduler = ["--scheduler", cluster.scheduler_address]
        assert room.run(room.download(), *scheduler) == room.run(*scheduler) == 0
        assert "(0 graded now)" in capsys.readouterr().out
        install("polarbears")
        assert installed(["polarbears"]) == set()
        assert room.run(*scheduler) == 0
    assert "(3 graded now)" in capsys.readouterr().out
    assert room.marks()["000007"]["score"] == "6"


def test_a_students_name_for_a_module_imports_nothing(tmp_path, monkeypatch):
    marker = tmp_path / "imported"
    write_files({"noisy/__init__.py": f"open({str(marker)!r}, 'w')".encode()}, tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert installed(["noisy", "noisy.part", "", "no such"]) == {"noisy"}
    assert not marker.exists()
