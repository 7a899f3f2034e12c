"""Staff marks and policy, on a class that is already graded."""

from datetime import timedelta

import pytest

from grader.classroom.marks.staff import Request, StaffSheet
from grader.classroom.roster import Roster, Student
from tests.support.classes import (
    DUE,
    TINY_WORK,
    read_rows,
    write_download,
    write_tiny_course,
)

DUE_OPTIONS = ("--due", "2027-03-01 23:59", "--timezone", "UTC")


def standing(room, student):
    row = room.marks()[student]
    return row["score"], row["status"]


def test_the_sheet_lists_what_waits_with_its_guide(room):
    rows = read_rows(room.sheet)
    assert [(row["student"], row["item"]) for row in rows] == [
        *((f"'00000{number}", "3.why") for number in (1, 2, 3, 4, 6)),
        ("'000005", "submission"),
    ]
    assert rows[0]["guide"] == "2 for outliers, 2 for skew."
    assert rows[1]["name"] == room.marks()["000002"]["name"] == "'=1+1 Étudiant <b>"
    assert standing(room, "000005") == ("", "unreadable")
    assert "corrupt" in room.marks()["000005"]["notes"]


def test_marks_overrides_and_deductions_reach_the_student_and_regrade_nothing(room):
    stored = room.stored()
    room.fill("000002", "3.why", "3", "Skew is <missing>.")
    room.fill("000002", room.result("000002").items[0].id, "1", "A slip.")
    room.fill("000002", "deduction", "0.5", "Untidy")
    room.fill("000002", "deduction", "-1", "No name")
    room.fill("000005", "submission", "7")
    assert room.run() == 0
    assert standing(room, "000002") == ("4.5", "final")
    assert standing(room, "000005") == ("7", "final")
    assert standing(room, "000001") == ("6", "pending")
    for words in ["Skew is &lt;missing&gt;.", "Changed from 0 to 1. A slip.", "Untidy", "No name"]:
        assert words in room.report("000002")
    assert room.stored() == stored

    room.save([row for row in read_rows(room.sheet) if row["item"] != "deduction"])
    room.run()
    assert standing(room, "000002") == ("6", "final")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
def test_the_sheet_survives_a_spreadsheet(room, encoding):
    room.fill("000001", "3.why", "2,5", "Très bien; “clear”\nbut short")
    rows = [{"marker": "", **row} for row in reversed(read_rows(room.sheet))]
    rows[-1].update(student="1", marker="TA 2")
    room.save(rows[1:], ";", encoding)
    room.run()
    assert standing(room, "000001") == ("8.5", "final")
    assert room.result("000001").items[-1].comment == "Très bien; “clear”\nbut short"
    text = room.sheet.read_bytes().decode("utf-8-sig")
    assert 'TA 2;1;Student 001;3.why;4;2,5;"Très bien; “clear”\nbut short"' in text
    assert text.splitlines()[-1].startswith(";'000005;Student 005;submission;10;")


@pytest.mark.parametrize(
    ("student", "item", "mark", "complaint"),
    [
        ("000003", "3.why", "3x", "row 4: '3x' is not a number"),
        ("000003", "3.why", "40", "row 4: 3.why takes 0 to 4, not 40"),
        ("000003", "3.why", "nan", "row 4: 'nan' is not a number"),
        ("000003", "3.wy", "1", "row 8: there is no item '3.wy'. Did you mean '3.why'?"),
        ("000009", "3.why", "1", "row 8: there is no student '000009'"),
        ("000001", "3.why", "1", "row 8: row 2 gives this item a different mark"),
    ],
)
def test_a_mistyped_mark_stops_with_its_row(room, capsys, student, item, mark, complaint):
    room.fill("000001", "3.why", "4")
    room.fill(student, item, mark)
    typed, marks = [row["mark"] for row in read_rows(room.sheet)], room.marks()
    assert room.run() == 2
    assert complaint in capsys.readouterr().err
    assert [row["mark"] for row in read_rows(room.sheet)] == typed
    assert (room.marks(), room.result("000001").score) == (marks, 6)


def test_a_decimal_comma_between_commas_is_not_a_mark_and_a_comment(room, capsys):
    room.sheet.write_text(room.sheet.read_text().replace(",4,,,", ",4,2,5,,", 1))
    assert room.run() == 2
    assert "row 2: it has more cells than the header" in capsys.readouterr().err


def test_a_mark_for_an_older_attempt_is_flagged_and_kept(room):
    room.fill("000002", "3.why", "1", "Thin")
    room.fill("000002", "deduction", "2")  # added by hand, and not yet seen by a run
    room.people[1].files = TINY_WORK["right"]
    stored = room.stored()
    room.run(room.download())
    assert sum(stored[path] != time for path, time in room.stored().items()) == 1
    assert standing(room, "000002") == ("6", "pending")
    assert "Staff gave 1 for 3.why on an older attempt" in room.marks()["000002"]["notes"]
    assert "Thin" in room.sheet.read_text()

    room.fill("000002", "3.why", "4")
    room.fill("000002", "deduction", "0")
    room.run()
    assert standing(room, "000002") == ("10", "final")


def test_a_save_during_a_run_is_not_overwritten(room):
    roster = Roster([Student(person.student_number) for person in room.people])
    sheet = StaffSheet(room.sheet, room.out / "history", roster)
    room.fill("000001", "3.why", "4")
    assert not sheet.ask([Request("000001", "", "late", None, "", "v1")], {})
    assert read_rows(room.sheet)[0]["mark"] == "4"


def test_marks_that_a_colleague_saves_over_are_in_the_history(room):
    opened_earlier = room.sheet.read_bytes()
    room.fill("000001", "3.why", "4", "First marker")
    room.run()
    room.sheet.write_bytes(opened_earlier)
    room.run()
    assert any("First marker" in p.read_text() for p in room.out.glob("staff-marks-history/*"))


def test_policy_is_remembered_and_regrades_nothing(room, capsys):
    stored = room.stored()
    room.fill("000006", "3.why", "4")
    room.run(*DUE_OPTIONS)
    assert standing(room, "000006") == ("8", "final")
    assert "Handed in 2 days late" in room.report("000006")

    extensions = room.path / "extensions.csv"
    extensions.write_text("Email;Days\nSTUDENT6@example.edu;1\nnobody@example.edu;1\n")
    room.run("--extensions", extensions)
    assert standing(room, "000006") == ("9", "final")
    assert "row 3: no submission is from 'nobody@example.edu'" in capsys.readouterr().out

    room.run("--extensions", "none", "--due", "2027-02-27")
    assert standing(room, "000006") == ("0", "final")
    assert standing(room, "000001") == ("4", "pending")
    assert room.stored() == stored


def test_a_late_flag_with_no_time_waits_for_staff(room):
    room.out, room.sheet = room.path / "canvas", room.path / "canvas" / "staff-marks.csv"
    room.people[0].submitted = DUE + timedelta(hours=1)
    download = write_download(room.people[::5], "canvas", room.path / "canvas.zip")
    room.run(download, "--assignment", "tiny", "--course", room.path / "course", *DUE_OPTIONS)
    room.fill("70001", "3.why", "4")
    room.fill("70006", "3.why", "4")
    room.fill("70006", "late", "0.5", "Two hours late")
    room.run()
    assert (*standing(room, "70001"), room.marks()["70001"]["late"]) == ("10", "pending", "flagged")
    assert standing(room, "70006") == ("9.5", "final")

    (room.path / "times.csv").write_text("student,submitted\n70001,2027-03-02 01:00\n")
    room.run("--times", room.path / "times.csv")
    assert standing(room, "70001") == ("9", "final")
    assert [row["student"] for row in read_rows(room.sheet) if row["item"] == "late"] == ["'70006"]


def test_staff_choose_the_question_and_settle_lateness_that_has_no_rule(room):
    write_tiny_course(room.path / "course", late="None", options=("a", "b"))
    room.fill("000002", "3.why", "4")
    room.fill("000006", "3.why", "4")
    room.run(*DUE_OPTIONS)
    assert standing(room, "000002") == ("4", "pending")
    stored = room.stored()
    assert room.run("--choose", "c") == 2
    room.run("--choose", "b")
    assert (*standing(room, "000002"), room.marks()["000002"]["max_score"]) == ("6", "final", "6")
    assert standing(room, "000006") == ("6", "pending")
    assert "no late rule" in room.marks()["000006"]["notes"]
    assert room.stored() == stored


def test_a_group_is_marked_once(room):
    download = write_download(room.people[:1], "gradescope", room.path / "group")
    (metadata,) = download.glob("*/*.yml")
    partner = "  :submitters:\n  - :name: Student 007\n    :sid: '000007'\n"
    metadata.write_text(metadata.read_text().replace("  :submitters:\n", partner))
    room.run(download)
    room.fill("000001 + 000007", "3.why", "3")
    room.run()
    assert standing(room, "000001") == standing(room, "000007") == ("9", "final")
    assert sum("000007" in row["student"] for row in read_rows(room.sheet)) == 1
    assert "Not in the latest download" in room.marks()["000002"]["notes"]


def test_work_with_no_time_and_no_flag_waits_once_there_is_a_due_date(room):
    room.out, room.sheet = room.path / "plain", room.path / "plain" / "staff-marks.csv"
    download = write_download(room.people[:1], "folder", room.path / "plain.zip")
    room.run(download, "--assignment", "tiny", "--course", room.path / "course")
    [student] = room.marks()
    room.save([{**row, "mark": "4"} for row in read_rows(room.sheet)])
    room.run()
    assert standing(room, student) == ("10", "final")
    room.run(*DUE_OPTIONS)
    assert standing(room, student) == ("10", "pending")
    (room.path / "times.csv").write_text(f"student,submitted\n{student},2027-03-02 01:00\n")
    room.run("--times", room.path / "times.csv")
    assert standing(room, student) == ("9", "final")


def test_a_mark_is_not_carried_over_to_an_item_whose_points_have_changed(room, capsys):
    room.fill("000001", "3.why", "4")
    room.save([*read_rows(room.sheet), {"student": "000002", "item": "3.WHY", "mark": "2"}])
    room.run()
    assert [row["out of"] for row in read_rows(room.sheet) if row["mark"]] == ["4", "4"]
    rubric = room.path / "course/reference/tiny/rubric.py"
    before, _, after = rubric.read_text().rpartition("points=4")
    rubric.write_text(f"{before}points=8{after}")
    assert room.run() == 2
    assert "row 2: 3.why is now out of 8, and this mark is out of 4" in capsys.readouterr().err

    rows = read_rows(room.sheet)
    room.save([{**row, "mark": "8", "out of": "8"} if row["mark"] else row for row in rows])
    assert room.run() == 0
    assert standing(room, "000001") == ("14", "final")
    assert {row["out of"] for row in read_rows(room.sheet) if row["item"] == "3.why"} == {"8"}
