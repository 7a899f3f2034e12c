import csv
import shutil

import pytest

from grader.cli import main
from grader.result import Result
from tests.support.classes import (
    DUE,
    TINY_WORK,
    Person,
    read_rows,
    write_download,
    write_tiny_course,
)


class Room:
    """A folder with a course, a download and a class folder, as an instructor has them."""

    def __init__(self, path):
        self.path = path
        self.out = path / "out"
        self.sheet = self.out / "staff-marks.csv"
        kinds = ["right", "known mistake", "unknown mistake", "unknown mistake", "corrupt", "right"]
        self.people = [
            Person(number, f"Student {number:03}", kind, TINY_WORK[kind])
            for number, kind in enumerate(kinds, 1)
        ]
        self.people[1].name = "=1+1 Étudiant <b>"
        self.people[5].submitted = DUE.replace(day=3)

    def download(self, people=None):
        return write_download(people or self.people, "gradescope", self.path / "download.zip")

    def run(self, *options):
        return main(["class", "--out", str(self.out), "--workers", "1", *map(str, options)])

    def marks(self):
        return {row["student"]: row for row in read_rows(self.out / "marks.csv")}

    def result(self, student):
        return Result.from_json((self.out / "students" / student / "result.json").read_bytes())

    def report(self, student):
        return (self.out / "students" / student / "report.html").read_text()

    def fill(self, student, item, mark, comment=""):
        """Type in the blank row for this item, or add a row."""
        rows = read_rows(self.sheet)
        blank = [
            r for r in rows if (r["student"], r["item"], r["mark"]) == (f"'{student}", item, "")
        ]
        if not blank:
            rows.append({"student": student, "item": item})
        (blank or rows)[-1].update(mark=mark, comment=comment)
        self.save(rows)

    def save(self, rows, delimiter=",", encoding="utf-8-sig"):
        with self.sheet.open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)

    def stored(self):
        return {path: path.stat().st_mtime_ns for path in self.out.glob("graded/*.json")}


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    room = Room(tmp_path_factory.mktemp("room"))
    course = write_tiny_course(room.path / "course")
    assert room.run(room.download(), "--assignment", "tiny", "--course", course) == 0
    return room


@pytest.fixture
def room(graded_once, tmp_path):
    """Six students, already graded. Being a copy, it also shows that the folder can move."""
    return Room(shutil.copytree(graded_once.path, tmp_path / "room"))
