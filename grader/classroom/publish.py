"""Stored results -> reports, the staff sheet, marks.csv, the gradebook and the class page."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from pathlib import Path

from grader.classroom.grading.pool import LocalPool, as_finished
from grader.classroom.lms.gradebook import Gradebook
from grader.classroom.marks.marking import ClassMarker
from grader.classroom.marks.overview import Overview
from grader.classroom.marks.staff import StaffSheet
from grader.classroom.roster import Student
from grader.classroom.store import ClassFolder, folder_names
from grader.errors import GraderError
from grader.files import write_atomically
from grader.report import write_reports
from grader.result import Result


def publish(
    folder: ClassFolder,
    students: list[Student],
    marker: ClassMarker,
    sheet: StaffSheet,
    gradebook: Gradebook | None,
    overview: Overview,
    pool: LocalPool,
) -> None:
    students = sorted(students, key=lambda student: student.id)
    # A dry run first, so that a mistyped mark stops us before anything has changed.
    for student in students:
        if marks := sheet.marks_of(student):
            marker.mark(folder.read(student.id), student, marks)
    names = folder_names([student.id for student in students])

    def start_reports() -> Iterator[tuple[None, int, Future[None]]]:
        for student in students:
            result, summary = marker.mark(folder.read(student.id), student, sheet.marks_of(student))
            reports = folder.reports / names[student.id]
            overview.add(result, summary, f"{folder.reports.name}/{reports.name}/report.html")
            content = result.to_json()
            if not _is_current(reports, content, folder.record_path(student.id)):
                yield None, len(content), pool.submit(_write_reports, content, reports)

    try:
        for _, written in as_finished(start_reports(), pool.size):
            written.result()
    except BrokenExecutor as error:
        raise GraderError("A worker was killed while it wrote reports. Run again.") from error

    requests = [request for summary in overview.summaries.values() for request in summary.requests]
    if not sheet.ask(requests, marker.guides):
        overview.warnings.append(
            f"{folder.staff_sheet.name} is locked, or was saved just now, so it lacks the newest "
            "rows. Close it and run again."
        )
    for other in folder.path.glob(f"{folder.staff_sheet.stem}*"):
        if other.is_file() and other != folder.staff_sheet:
            overview.warnings.append(
                f"{other.name} is not read: only {folder.staff_sheet.name} is."
            )
    write_atomically(folder.marks, overview.to_csv())
    if gradebook:
        content, notes = gradebook.fill(overview.summaries)
        write_atomically(folder.gradebook, content)
        overview.warnings[:0] = notes
    else:
        folder.gradebook.unlink(missing_ok=True)
    write_atomically(folder.page, overview.to_html())


def _is_current(reports: Path, content: bytes, record: Path) -> bool:
    """Whether both files say this already. A run can be killed between writing the two."""
    data, page = reports / "result.json", reports / "report.html"
    try:
        newest = max(record.stat().st_mtime_ns, data.stat().st_mtime_ns)
        return page.stat().st_mtime_ns >= newest and data.read_bytes() == content
    except OSError:
        return False


def _write_reports(content: bytes, reports: Path) -> None:
    (reports / "report.html").unlink(missing_ok=True)  # file times are too coarse to rely on alone
    write_reports(Result.from_json(content), reports)
