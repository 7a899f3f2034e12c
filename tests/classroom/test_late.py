from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from grader.classroom.marks.moments import read_deadline, read_time
from grader.classroom.marks.policy import Policy
from grader.classroom.roster import Roster, Student
from grader.errors import AssignmentError, UsageError
from grader.late import DAY, Late
from grader.result import Result

TICK = timedelta(microseconds=1)
HOUR = timedelta(hours=1)
HALF, DAILY, FREE = Late(days=2, credit=0.5), Late(days=3, per_day=0.1), Late(days=2)
TORONTO = ZoneInfo("America/Toronto")


@pytest.mark.parametrize(
    ("rule", "earned", "lateness", "kept"),
    [
        (HALF, 80, TICK, 40),
        (HALF, 80, 48 * HOUR, 40),
        (HALF, 80, 48 * HOUR + TICK, 0),
        (DAILY, 80, TICK, 70),
        (DAILY, 80, DAY, 70),
        (DAILY, 80, DAY + TICK, 60),
        (DAILY, 80, 3 * DAY, 50),
        (DAILY, 80, 3 * DAY + TICK, 0),
        (DAILY, 15, 2 * DAY, 0),
        (FREE, 80, 2 * DAY, 80),
        (FREE, 80, 2 * DAY + TICK, 0),
    ],
)
def test_each_rule_at_its_boundaries(rule, earned, lateness, kept):
    result = Result(assignment="a", title="", submission="", score=earned, max_score=100)
    assert earned + rule.adjustment(result, lateness).points == kept
    assert rule.adjustment(result, timedelta(0)) is None


def test_a_percentage_is_not_taken_for_a_share():
    with pytest.raises(AssignmentError, match="from 0 to 1"):
        Late(days=3, per_day=10)


def lateness(tmp_path, due, submitted, extension=None):
    student = Student("007")
    times, extensions = tmp_path / "times.csv", tmp_path / "extensions.csv"
    times.write_text(f'student,submitted\n7,"{submitted}"\n')
    extensions.write_text("student,due,days,hours\n" + (f"007,{extension}\n" if extension else ""))
    policy = Policy(
        Roster([student]), due=due, zone=TORONTO.key, times=times, extensions=extensions
    )
    return policy.lateness(student)


@pytest.mark.parametrize(
    ("due", "submitted", "extension", "late"),
    [
        ("2027-03-01 23:59", "2027-03-01 23:59:59", None, timedelta(0)),
        ("2027-03-01", "2027-03-02 00:00", None, TICK),
        ("2027-03-01 17:00:00", "2027-03-01T22:01:00Z", None, timedelta(minutes=1)),
        # The clocks go forward on 14 March 2027, and back on 7 November.
        ("2027-03-13", "2027-03-15 00:00", None, 23 * HOUR + TICK),
        ("2027-11-06", "2027-11-08 00:00", None, 25 * HOUR + TICK),
        ("2027-11-06", "2027-11-07 23:59", ",1,", timedelta(0)),
        ("2027-11-06", "2027-11-08 00:00", ",,24", HOUR + TICK),
        ("2027-11-06", "2027-11-07 01:00 -0500", None, 2 * HOUR + TICK),
        ("2027-03-01", "2027-03-06 00:00", "2027-03-05,,", TICK),
    ],
)
def test_lateness_is_elapsed_time(tmp_path, due, submitted, extension, late):
    assert lateness(tmp_path, due, submitted, extension) == late


@pytest.mark.parametrize(
    ("extension", "complaint"),
    [
        (",-1,", "row 2: an extension must be"),
        (",two,", "row 2: 'two' is not a number"),
        ("2027-03-05,1,", "row 2: give either"),
        ("2026-03-05,,", "row 2: .* before the class's own"),
        (",1,\n007,,2,", "row 3: 007 has a different extension"),
    ],
)
def test_a_doubtful_extension_is_refused(tmp_path, extension, complaint):
    with pytest.raises(UsageError, match=complaint):
        lateness(tmp_path, "2027-03-01", "2027-03-02 10:00", extension)


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-15 17:05",
        "2027/03/15 17:05:00",
        "Monday, 15 March 2027, 5:05 PM",
        "Mar 15, 2027 at 5:05pm",
        "3/15/2027 17:05",
        "15.03.2027 17:05",
        "2027-03-15 17:05 EST",
        "2027-03-15T21:05:00Z",
        "2027-03-15 23:05 UTC+2",
        "2027-03-15 14:05:00 -0700",
    ],
)
def test_times_as_people_write_them(text):
    assert read_time(text, TORONTO) == datetime(2027, 3, 15, 21, 5, tzinfo=timezone.utc)


def test_an_hour_alone_is_its_first_minute():
    assert f"{read_deadline('2027-03-15 5pm', TORONTO):%H:%M:%S}" == "17:00:59"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("01/02/2027 10:00", "the day or the month first"),
        ("15 March 10:00", "four-digit year"),
        ("15/03/27 10:00", "four-digit year"),
        ("2027-03-15", "no time of day"),
        ("46461.5", "Write it like"),
        ("2027-03-15 10:00 PST", "not a date"),
        ("2027-11-07 01:30", "comes twice"),
        ("2027-03-14 02:30", "is skipped"),
    ],
)
def test_a_time_is_never_guessed(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        read_time(text, TORONTO)


@pytest.mark.parametrize("dates", [("2/3/2027", "14/3/2027"), ("3/2/2027", "3/14/2027")])
def test_a_column_shows_whether_its_days_come_first(tmp_path, dates):
    times, student = tmp_path / "times.csv", Student("a")
    times.write_text("student,submitted\na,{} 00:00\nb,{} 10:00\n".format(*dates))
    policy = Policy(Roster([student]), due="2027-03-01", zone="UTC", times=times, extensions=None)
    assert policy.lateness(student) == TICK


def test_moodles_worksheet_gives_the_times_of_students_and_teams(tmp_path):
    times = tmp_path / "worksheet.csv"
    times.write_text(
        'Identifier,"Full name",Group,"Last modified (submission)"\n'
        '"Participant 1","Student One",,"Tuesday, 2 March 2027, 12:00 AM"\n'
        '"Participant 2","Student Two",Blue,"Tuesday, 2 March 2027, 1:00 AM"\n'
        '"Participant 3","Student Three",,-\n'
    )
    students = [Student("1", aliases=["Participant 1"]), Student("9", "Blue")]
    policy = Policy(Roster(students), due="2027-03-01", zone="UTC", times=times, extensions=None)
    assert [*map(policy.lateness, students), *policy.warnings] == [TICK, HOUR + TICK]


def test_a_time_needs_a_zone():
    with pytest.raises(ValueError, match="--timezone"):
        read_deadline("2027-03-15 23:59", None)
