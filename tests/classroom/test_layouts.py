import io

import pytest

from grader.classroom.lms.download import open_download, pack
from grader.classroom.lms.layouts import sort_files
from grader.classroom.store import folder_names
from grader.errors import UsageError
from grader.intake import read_submission
from tests.support.classes import LAYOUTS, tiny_class, write_download, write_files


def sort(path, layout=None):
    with open_download(path, ()) as (files, _):
        return sort_files(files, ["stats.py", "run_knn.py"], layout)


def owners(tmp_path, *names):
    sorting = sort(write_files(dict.fromkeys(names, b"x"), tmp_path / "download.zip"))
    found = {s.id: sorted(each.files) for each in sorting.hand_ins for s in each.students}
    return found, sorting.unattributed


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_of_300_students_gets_their_own_latest_files(tmp_path, layout):
    people = tiny_class(300)
    found = {}
    with open_download(write_download(people, layout, tmp_path / "all.zip"), ()) as (files, _):
        sorting = sort_files(files, ["stats.py"], None)
        for hand_in in sorting.hand_ins:
            name, content = pack(hand_in.files)
            try:
                files = read_submission(io.BytesIO(content), name).files
            except UsageError:
                files = None
            found[hand_in.students[0].id] = files
    assert found == {p.id_in(layout): None if p.kind == "corrupt" else p.files for p in people}
    assert not sorting.unattributed


@pytest.mark.parametrize("layout", LAYOUTS)
def test_unzipping_a_download_changes_nobodys_attempt(tmp_path, layout):
    def students(name):
        sorting = sort(write_download(tiny_class(10), layout, tmp_path / name))
        return {s.id: s for hand_in in sorting.hand_ins for s in hand_in.students}

    assert students("all.zip") == students("all")


def test_loose_files_find_their_owners_or_are_listed(tmp_path):
    assert owners(
        tmp_path,
        *("hw/a1_stats.py", "hw/a1_run_knn.py", "hw/a1_helper.py", "hw/a1 write-up.pdf"),
        *("hw/s-1.tar.gz", "hw/s-2.zip", "hw/s-2.pdf", "hw/s-2_v2.zip", "hw/c.ipynb", "hw/c_d.py"),
        *("hw/empty/", "hw/notes.txt", "hw/.DS_Store", "__MACOSX/hw/._c.ipynb", "hw/stats.py"),
    ) == (
        {
            "a1": ["a1 write-up.pdf", "a1_helper.py", "run_knn.py", "stats.py"],
            "s-1": ["s-1.tar.gz"],
            "s-2": ["s-2.pdf", "s-2_v2.zip"],
            "c": ["c.ipynb"],
            "c_d": ["c_d.py"],
            "empty": [],
        },
        ["hw/notes.txt", "hw/stats.py"],
    )


def test_a_class_of_one_is_not_taken_for_a_wrapping_folder(tmp_path):
    found, _ = owners(tmp_path, "a1/stats.py", "a1/run_knn.py", "a1/extra.py")
    assert list(found) == ["a1"]


def test_one_students_submission_is_not_taken_for_a_class(tmp_path):
    assert owners(tmp_path, "stats.py", "run_knn.py")[0] == {}


def test_canvas_names(tmp_path):
    assert owners(
        tmp_path,
        "one_11_901_stats-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.py",
        "one_11_902_2027_my notes.pdf",
        "two_a_LATE_12_903_part-1.ipynb",
        "two_a_LATE_12_904_part-2.ipynb",
        "three_13_99_hw.tar.gz",
        "three_13_905_hw.tar-1.gz",
        "four_14_text.html",
        "LATE_anon_aB3x9_906_stats.py",
        "emailed.zip",
    ) == (
        {
            "11": ["2027_my notes.pdf", "stats.py"],
            "12": ["part-1.ipynb", "part-2.ipynb"],
            "13": ["hw.tar.gz"],
            "14": ["text.html"],
            "aB3x9": ["stats.py"],
        },
        ["emailed.zip"],
    )


def test_dates_in_names_are_not_taken_for_canvas_ids(tmp_path):
    found, _ = owners(tmp_path, "a_2027_03_hw.zip", "b_2027_03_hw.zip")
    assert list(found) == ["a_2027_03_hw", "b_2027_03_hw"]


def test_moodle_names(tmp_path):
    assert owners(
        tmp_path,
        "Student One_1_assignsubmission_file_/code/stats.py",
        "Student One_1_assignsubmission_onlinetext_/onlinetext.html",
        "Student Two_2_assignsubmission_file_run_knn.py",
        "Default group_assignsubmission_file/stats.py",
    )[0] == {
        "1": ["code/stats.py", "onlinetext.html"],
        "2": ["run_knn.py"],
        "Default group": ["stats.py"],
    }


GROUPS = b"""---
submission_1:
  :submitters:
  - :name: Student A
    :sid: '01'
    :email: a@example.edu
  - :name: Student B
    :sid:
    :email: b@example.edu
  :created_at: 2027-03-01 10:00:00.123456000 -08:00
  :history:
  - :created_at: 2027-02-01 10:00:00.000000000 Z
submission_2:
  :submitters:
  :created_at: 2027-03-01 10:00:00.000000000 Z
"""


def test_gradescope_groups_and_gaps(tmp_path):
    files = {f"submission_{number}/stats.py": b"x" for number in (1, 2, 3)}
    sorting = sort(write_files({**files, "submission_metadata.yml": GROUPS}, tmp_path / "all"))
    group, nameless = sorting.hand_ins
    assert [student.id for student in group.students] == ["01", "b@example.edu"]
    assert {student.group for student in group.students} == {"01 + b@example.edu"}
    assert group.students[0].submitted.isoformat() == "2027-03-01T10:00:00.123456-08:00"
    assert nameless.students[0].id == "submission_2"
    assert sorting.unattributed == ["submission_3/stats.py"]


def test_damaged_metadata_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"submission_metadata\.yml cannot be read"):
        sort(write_files({"submission_metadata.yml": b"a: [b"}, tmp_path / "all"))


def test_a_link_is_listed_and_not_followed(tmp_path):
    download = write_files({"a/stats.py": b"x", "b/stats.py": b"y"}, tmp_path / "all")
    (download / "a" / "run_knn.py").symlink_to(download / "b" / "stats.py")
    with open_download(download, ()) as (files, links):
        assert links == ["a/run_knn.py"]
        assert "a/run_knn.py" not in [file.path for file in files]


def test_every_id_gets_a_folder_of_its_own():
    ids = ["007", "学生 1", "Ab", "ab", "..", "a/b", "a_b", "x" * 300]
    names = folder_names(ids)
    assert names["007"] == "007"
    assert names["学生 1"] == "学生 1"
    assert len({name.casefold() for name in names.values()}) == len(ids)
    assert all(len(name) < 64 and "/" not in name and "." not in name for name in names.values())
