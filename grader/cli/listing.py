"""`grader list`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from grader.cli.options import add_course_option
from grader.rubric.assignment import Assignment
from grader.rubric.course import Course


def add_arguments(parser: ArgumentParser) -> None:
    add_course_option(parser)


def run(args: Namespace) -> int:
    course = Course(args.course)
    for assignment in map(course.assignment, course.ids()):
        print(f"{assignment.id}: {assignment.title} ({_points(assignment)})")
        print(f"  files: {', '.join(assignment.files)}")
    return 0


def _points(assignment: Assignment) -> str:
    counted = {
        question.id: question.extra_credit
        for question in assignment.questions
        if question.option in (None, *assignment.options[:1])
    }
    regular, extra = (
        sum(check.points for check in assignment.checks if counted.get(check.question) is is_extra)
        for is_extra in (False, True)
    )
    return f"{regular:g} points" + (f" and {extra:g} extra" if extra else "")
