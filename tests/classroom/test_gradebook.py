import msgspec
import pytest

from grader.classroom.lms.gradebook import Gradebook
from grader.classroom.marks.marking import Summary
from grader.classroom.roster import Student
from grader.errors import UsageError
from grader.result import Item, Question, Result

OUTLINE = Result(
    assignment="hw",
    title="Homework",
    submission="",
    questions=[Question("1", "Code"), Question("2", "Proof"), Question("3", "More", True)],
    items=[Item(q, q, "", "", "code", "pending", 0, n) for q, n in [("1", 6), ("2", 4), ("3", 1)]],
).tally()


def marked(id, score, name="", standing="final", questions=None):
    unused = dict.fromkeys(Summary.__struct_fields__)
    own = {"student": Student(id, name), "standing": standing, "score": score}
    return msgspec.structs.replace(Summary(**unused), **own, questions=questions or {})


def fill(tmp_path, text, layout, summaries, column=None, encoding="utf-8"):
    path = tmp_path / "export.csv"
    path.write_bytes(text.encode(encoding))
    gradebook = Gradebook(path, column, OUTLINE)
    gradebook.match([summary.student for summary in summaries], layout)
    content, notes = gradebook.fill({summary.student.id: summary for summary in summaries})
    return content.decode(encoding), "\n".join(notes)


CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),HW 1 (8),Current Score\r
,,,,,,Manual Posting,\r
    Points Possible,,,,,5.00,10.00,(read only)\r
"One, Étudiant",11,00012,one,"A",5.00,{},50.0\r
"Two, Student",12,00011,two,A,,{},\r
"Three, Student",13,00013,three,A,,EX,\r
"Four, Student",14,00014,four,A,,,"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_canvas_changes_only_the_final_marks(tmp_path, encoding):
    people = [marked("11", 10.666), marked("12", 3, "two", "pending"), marked("13", 5)]
    people.append(marked("99", 1))
    text, notes = fill(tmp_path, CANVAS.format("", "2"), "canvas", people, "hw 1", encoding)
    assert text == CANVAS.format("10.67", "2")
    assert "until staff finish marking: two (12)." in notes
    assert "no submission found: Four, Student." in notes
    assert "no one row is theirs: 99." in notes


def test_a_student_number_is_not_taken_for_a_canvas_id(tmp_path):
    people = [marked("11", 7), marked("one", 2)]
    assert fill(tmp_path, CANVAS.format("", ""), "folder", people, "HW 1 (8)")[0] == CANVAS.format(
        2, 7
    )


def test_the_column_is_never_guessed(tmp_path):
    with pytest.raises(UsageError, match=r"--column, one of 'Quiz \(7\)', 'HW 1 \(8\)'"):
        fill(tmp_path, CANVAS, "canvas", [])


def test_a_lone_column_is_filled_only_while_it_is_empty(tmp_path):
    sheet = "ID,Student,A 1 (8)\n,Points Possible,20\n11,One,{}\n"
    assert fill(tmp_path, sheet.format(""), "canvas", [marked("11", 4)])[0] == sheet.format(8)
    with pytest.raises(UsageError, match="--column"):
        fill(tmp_path, sheet.format(17), "canvas", [marked("11", 4)])


MOODLE = """\
\ufeffIdentifier,"Full name",Group,Grade,"Maximum Grade","Feedback comments"
"Participant 1","Student O'One",Red,{},"100,00","a ""b""
c"
"Participant 2","Student Two",Blue,{},"100,00",
"Participant 3","Student Three",Blue,{},"100,00",
"""


def test_moodle_marks_fit_its_scale_and_its_decimal_mark(tmp_path):
    people = [marked("1", 8.25, "Student OOne"), marked("2", 11, "Student Two")]
    people.append(marked("3", 1, "Someone in another course"))
    text, notes = fill(tmp_path, MOODLE.format("", "", ""), "moodle", people)
    assert text == MOODLE.format('"82,5"', 100, "")
    assert "Cut to the maximum, as more is refused: Student Two (2)." in notes
    assert "multiplied by 10" in notes


def test_a_moodle_team_is_not_the_participant_with_its_number(tmp_path):
    text, _ = fill(tmp_path, MOODLE.format("", "", ""), "moodle", [marked("1", 5, "Blue")])
    assert text == MOODLE.format("", 50, 50)


MARKUS = """\
Group name,User name,Total Mark,Q1,Proof,More (Bonus),Bonus/Deductions
,Out of,10,6,4,1,
group_01,one,,{0},0
group_01,two,,{0},0
"""


def test_markus_criteria_add_up_to_the_mark_after_a_deduction(tmp_path):
    person = marked("group_01", 4, questions={"1": 6, "2": 2, "3": 0})
    assert fill(tmp_path, MARKUS.format(",,"), "folder", [person])[0] == MARKUS.format("3,1,0")


def test_a_markus_spreadsheet_goes_by_user_name(tmp_path):
    sheet = "User name,Quiz,Homework\nOut Of,5,10\none,4{}\n"
    assert fill(tmp_path, sheet.format(""), "folder", [marked("one", 9)])[0] == sheet.format(",9")


def test_a_run_fills_the_gradebook_and_learns_its_logins(room):
    export, extensions = room.path / "export.csv", room.path / "extensions.csv"
    text = "Student,ID,SIS User ID,SIS Login ID,Section,tiny (5)\n"
    text += "A,1,000006,six,L,{}\nB,2,000001,,L,\n"
    export.write_text(text.format(""))
    extensions.write_text("student,days\nsix,1\n")
    room.fill("000006", "3.why", "4")
    room.run("--gradebook", export, "--extensions", extensions, "--due", "2027-03-01 23:59 +0000")
    assert (room.out / "gradebook-filled.csv").read_text() == text.format(9)
    assert export.read_text() == text.format("")
