"""Containers, junk and bad input."""

import gzip
import io
import os
import stat
import subprocess
import sys
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import UsageError
from grader.intake import Submission, limits, mentioned_names, read_submission
from tests.support.programs import notebook
from tests.support.wrappings import tarred, write_folder, zipped

CODE = b"def f():\n    return 6\n"
WORK = {"hw.py": CODE, "data/points.csv": b"1,2\n"}
JUNK = {
    "__MACOSX/._hw.py": b"\0\5",
    "._hw.py": b"\0\5",
    ".git/hooks/hw.py": b"",
    ".ipynb_checkpoints/hw-checkpoint.py": b"",
    "__pycache__/hw.cpython-311.pyc": b"",
    "env/bin/activate_this.py": b"",
    "env/lib/python3.11/site-packages/numpy/hw.py": b"",
    "env/pyvenv.cfg": b"",
    "Thumbs.db": b"",
}


def read(content, name="handed-in.zip"):
    return read_submission(io.BytesIO(content), name)


def refusal(content, name="handed-in.zip"):
    with pytest.raises(UsageError) as raised:
        read(content, name)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.py", "a.pdf", "a"])
@pytest.mark.parametrize(
    "pack",
    [
        zipped,
        *(lambda files, mode=mode: tarred(files, mode) for mode in ("", "gz", "bz2", "xz")),
        lambda files: zipped({"inner.tgz": tarred({"deeper.dat.txt": zipped(files)})}),
        lambda files: zipped({f"hw 3/é\\{p}".replace("/", "\\"): c for p, c in files.items()}),
        lambda files: tarred({f"/../../{path}": content for path, content in files.items()}),
    ],
)
def test_archives_whatever_their_name(pack, name):
    assert read(pack(WORK | JUNK), name).files == WORK


def test_a_folder_with_archives_and_loose_files(tmp_path):
    files = {"code.zip": zipped(WORK), "answers.py": b"a = 1", "Report.PDF": b"%PDF", **JUNK}
    submission = read_submission(write_folder(tmp_path / "Student 017", files))
    assert submission.name == "Student 017"
    assert submission.files.keys() == {"answers.py", "code/hw.py", "code/data/points.csv"}
    assert submission.write_ups == ["Report.PDF"]
    assert submission.notes == ["Unpacked code.zip."]


def test_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, zipped(WORK))
    os.close(writing)
    with open(reading, "rb") as pipe:
        assert read_submission(pipe).files == WORK


@pytest.mark.parametrize(
    ("name", "content", "path"),
    [
        ("hw.PY", CODE, "hw.py"),
        ("hw.py.txt", CODE, "hw.py"),
        ("hw.py.py", CODE, "hw.py"),
        ("hw.txt", CODE, "hw.py"),
        ("hw.zip", CODE, "hw.py"),
        ("hw.py.gz", gzip.compress(CODE), "hw.py"),
        ("hw.ipynb", CODE, "hw.py"),
        ("hw.ipynb.json", notebook("def f(): pass"), "hw.ipynb"),
        ("hw.py", notebook("def f(): pass"), "hw.ipynb"),
        ("standard input", notebook("def f(): pass"), "standard input.ipynb"),
        ("standard input", b"function [a, b] = f(x)\n  a = x;\nend\n", "standard input.m"),
        ("hw.py", CODE.decode().encode("utf-16"), "hw.py"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_file_is_known_by_its_content(name, content, path):
    submission = read(content, name)
    assert list(submission.files) == [path]
    assert mentioned_names(submission) == {"f"}


def test_two_files_with_one_name_are_both_kept():
    for files in ({"hw.py": CODE, "hw.py.txt": b"x = 1"}, {"hw.py.txt": b"x = 1", "hw.py": CODE}):
        assert read(zipped(files)).files == {"hw.py": CODE, "hw (1).py": b"x = 1"}


def test_names_in_any_encoding():
    unflagged = zipped({"XXXXXX.py": CODE}).replace(b"XXXXXX", "作业".encode())
    assert list(read(unflagged).files) == ["作业.py"]
    assert list(read(tarred({"caf\udce9.py": CODE})).files) == ["caf%e9.py"]


@pytest.mark.parametrize("name", ["report.pdf", "report.docx", "report.tex", "scan.JPG"])
def test_a_write_up_alone_is_a_submission(name):
    content = zipped({"word/document.xml": b""}) if name.endswith("docx") else b"%PDF-1.7"
    unread = [] if name.endswith("tex") else [name]  # it may be a print of the code
    assert read(content, name) == Submission(name, {}, [name], unread=unread)


def test_outputs_are_dropped_from_a_notebook():
    assert len(read(notebook("x = 1", output="0" * 8_000_000), "hw.ipynb").files["hw.ipynb"]) < 200


def test_a_notebook_with_what_json_does_not_allow():
    content = notebook("def f(): return np.NaN  # caf?\n")
    content = content.replace(b'"stdout"', b"NaN").replace(b"?", b"\xe9")
    assert b"np.NaN" in read(b"\xef\xbb\xbf" + content, "hw.ipynb").files["hw.ipynb"]


def test_large_data_is_left_out():
    submission = read(zipped({**WORK, "big.npz": bytes(limits.DATA_FILE_BYTES + 1)}))
    assert submission.files == WORK
    assert "big.npz" in submission.notes[0]


def test_links_are_not_followed(tmp_path):
    secret = write_folder(tmp_path / "staff", {"solution.py": CODE})
    folder = write_folder(tmp_path / "student", {"hw.py": CODE})
    (folder / "file.py").symlink_to(secret / "solution.py")
    (folder / "folder").symlink_to(secret)
    os.mkfifo(folder / "pipe.py")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.add(folder, "")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        link = zipfile.ZipInfo("file.py")
        link.external_attr = stat.S_IFLNK << 16
        archive.writestr(link, str(secret / "solution.py"))
        archive.writestr("hw.py", CODE)
    for source in (folder, tmp_path / "a.tar", tmp_path / "a.zip"):
        submission = read_submission(source)
        assert list(submission.files) == ["hw.py"]
        assert submission.notes[0].startswith("Did not follow links: file.py")


def encrypted():
    content = bytearray(zipped({"hw.py": CODE}))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (zipped({}), "is empty"),
        (tarred({}), "is empty"),
        (zipped({"points.csv": b"1"}), "no code and no write-up, only points.csv"),
        (b"not an archive", "corrupt or truncated"),
        (zipped(WORK)[:-30], "corrupt or truncated"),
        (tarred(WORK)[:-6], "corrupt or truncated"),
        (tarred(WORK, "")[:1100], "corrupt or truncated"),
        (encrypted(), "is encrypted"),
        (b"Rar!\x1a\x07\x00", "is a RAR archive"),
        (zipped({"a.pdf": b"%PDF", "code.7z": b"7z\xbc\xaf\x27\x1c"}), "code.7z is a 7z archive"),
        (zipped({"hw.ipynb": notebook("x = 1")[:-30]}), "not a whole Jupyter notebook"),
        (zipped({"a.ipynb": notebook("").replace(b"code", b"CODE")}), "not a whole Jupyter"),
        (zipped({"hw.ipynb": b'{"a":' * 100_000}), "not a whole Jupyter notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(content, cause):
    assert cause in refusal(content)


def test_a_missing_path(tmp_path):
    with pytest.raises(UsageError, match=r"gone\.zip does not exist"):
        read_submission(tmp_path / "gone.zip")


def test_an_unreadable_archive_beside_the_code_is_a_note():
    assert "RAR" in read(zipped({**WORK, "data.rar": b"Rar!\x1a\x07"})).notes[0]


@settings(max_examples=400)
@given(
    st.sampled_from([zipped(WORK), tarred(WORK), tarred(WORK, ""), tarred(WORK, "xz")]), st.data()
)
def test_damage_never_gives_a_traceback(content, data):
    damaged = bytearray(content)
    places = st.integers(0, min(len(content), 1600) - 1)
    for place, byte in data.draw(st.lists(st.tuples(places, st.integers(0, 255)), max_size=4)):
        damaged[place] = byte
    try:
        submission = read(bytes(damaged))
    except UsageError as error:
        assert "\n" not in str(error)
    else:
        assert submission.files or submission.write_ups


def tar_header(size, kind=tarfile.REGTYPE):
    header = tarfile.TarInfo("big.bin")
    header.size, header.type = size, kind
    return header.tobuf()


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)}) if depth else CODE


OVER_LIMIT = {
    "a huge file of code": lambda: zipped({"hw.py": bytes(limits.CODE_FILE_BYTES + 1)}),
    "much code": lambda: zipped({f"{n}.py": bytes(4_000_000) for n in range(9)}),
    "many files of code": lambda: zipped({f"{n}.py": b"" for n in range(limits.CODE_FILES + 1)}),
    "many files": lambda: zipped({str(n): b"" for n in range(limits.ENTRIES + 1)}),
    "many cells": lambda: zipped({"a.ipynb": b'{"cells":[' + b'{"cell_type":"raw"},' * 10**6}),
    "deep nesting": lambda: nested(limits.NESTING + 1),
    "a huge file in a tar": lambda: gzip.compress(tar_header(5_000_000_000)),
    "a huge tar header": lambda: gzip.compress(tar_header(900_000_000, tarfile.GNUTYPE_LONGNAME)),
    "a gzip bomb": lambda: gzip.compress(b"1" * 10_000_000) * 100,
    "bombs in a zip": lambda: zipped({f"{n}.gz": gzip.compress(b"1" * 10**7) * 9 for n in "abc"}),
}
CAPPED = """
import resource, sys, pathlib
resource.setrlimit(resource.RLIMIT_AS, (500_000_000,) * 2)
from grader.intake import limits, read_submission
try:
    read_submission(pathlib.Path(sys.argv[1]))
except limits.OverLimit as error:
    print(error)
"""


@pytest.mark.parametrize("case", [*OVER_LIMIT, "a huge archive"])
def test_over_a_limit_is_refused_in_little_memory(case, tmp_path):
    with (tmp_path / "a.zip").open("wb") as file:
        if case in OVER_LIMIT:
            file.write(OVER_LIMIT[case]())
        else:
            file.truncate(limits.ARCHIVE_BYTES + 1)
    said = subprocess.check_output([sys.executable, "-c", CAPPED, tmp_path / "a.zip"], text=True)
    assert "over the limit of" in said
