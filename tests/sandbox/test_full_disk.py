"""A scratch disk that is too full is our fault, on the judge's own measurement."""

import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from grader.cli import main
from grader.errors import GraderError
from grader.sandbox import open_sandbox
from tests.support.classes import TINY_WORK, read_rows, write_files, write_tiny_course
from tests.support.workers import reply_to

SAVES = "import numpy as np\nnp.save('a.npy', np.ones(60_000))"
WRITERS = {
    "numpy": SAVES,
    "temporary": "import tempfile\nwith tempfile.TemporaryFile() as f: f.write(b'x' * 480_000)",
    "caught": "try: open('a', 'wb').write(b'x' * 480_000)\nexcept OSError: return 0",
    "mapped": "import numpy as np\nnp.memmap('a', mode='w+', shape=480_000)[:] = 1",
}


def mount(*arguments):
    return subprocess.run(["mount", *arguments], capture_output=True, check=False).returncode == 0


@pytest.fixture
def disk(monkeypatch):
    """A file system of 300 kB for the scratch folders. Call it to change its options."""
    with tempfile.TemporaryDirectory() as folder:
        if not (shutil.which("mount") and mount("-t", "tmpfs", "-o", "size=300k", "tmpfs", folder)):
            pytest.skip("needs the right to mount a tmpfs")
        try:
            monkeypatch.setenv("TMPDIR", folder)
            yield lambda options: mount("-o", f"remount,{options}", folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def reply(body):
    with closing(open_sandbox()) as sandbox:
        return reply_to(sandbox, body)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_write_that_finds_no_room_is_our_fault(disk, writer):
    with pytest.raises(GraderError, match="scratch disk"):
        reply(WRITERS[writer])


def test_so_is_a_file_that_finds_no_inode(disk):
    assert disk("size=64m,nr_inodes=40")
    with pytest.raises(GraderError, match="scratch disk"):
        reply("for n in range(60): open(str(n), 'w').close()")


def test_code_that_fits_is_not_held_up(disk):
    assert reply("open('a', 'w').write('x')\nreturn 3").value == 3


def test_with_room_for_the_quota_a_failure_is_the_programs(disk):
    assert disk("size=40m")
    assert reply("raise OSError(28, 'No space left on device')").fault.kind == "error"
    overfills = "for n in range(5): open(str(n), 'wb').write(b'x' * 10_000_000)"
    assert reply(overfills).fault.kind in ("error", "crashed")


def test_a_class_run_grades_that_student_again(disk, tmp_path, capsys):
    right = TINY_WORK["right"]["stats.py"]
    saving = right.replace(
        b"    return x.sum()", b"    np.save('a', np.ones(60_000))\n    return x.sum()"
    )
    files = {"a/stats.py": b"import numpy as np\n" + saving, "b/stats.py": right}
    download, out = write_files(files, tmp_path / "all"), tmp_path / "out"
    course = write_tiny_course(tmp_path / "course")
    command = ["class", download, "--assignment=tiny", "--course", course, "--out", out]

    def run():
        status = main([*map(str, command), "--workers=1"])
        rows = read_rows(Path(out, "marks.csv"))
        return status, [(row["status"], row["score"], row["pending"]) for row in rows]

    assert run() == (1, [("grader_error", "2", "8"), ("pending", "6", "4")])
    assert disk("size=64m")
    assert run() == (0, [("pending", "6", "4")] * 2)
    assert "(1 graded now)" in capsys.readouterr().out
