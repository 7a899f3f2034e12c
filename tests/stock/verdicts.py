"""What a change to a tiny course's solution costs."""

from tests.support.courses import grade_work


def not_passed(course, solution, old="", new="", **options):
    """The status of each item that does not pass, by the end of its id."""
    assert old in solution
    items = grade_work(course, solution.replace(old, new) if old else solution, **options).items
    assert items
    return {item.id.split(".")[-1]: item.status for item in items if item.status != "passed"}
