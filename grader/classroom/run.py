"""One run over a class: grade what has changed, then publish."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec
from msgspec import Struct
from tqdm import tqdm

from grader.classroom.grading.bench import Graded, Setup, engine_digest, our_fault
from grader.classroom.grading.lacking import lacked_by
from grader.classroom.grading.pool import LocalPool, Pool, as_finished
from grader.classroom.lms.download import READ_ERRORS, open_download, pack
from grader.classroom.lms.gradebook import Gradebook
from grader.classroom.lms.layouts import HandIn, sort_files
from grader.classroom.marks.marking import ClassMarker, outline_of
from grader.classroom.marks.overview import Overview
from grader.classroom.marks.policy import Policy
from grader.classroom.marks.staff import StaffSheet
from grader.classroom.publish import publish
from grader.classroom.roster import Roster, Student
from grader.classroom.store import ClassFolder, Heading, Record, Settings
from grader.errors import UsageError
from grader.rubric.assignment import Assignment
from grader.rubric.course import Course


class Workers(Struct):
    """How this run grades. None of it is remembered."""

    count: int
    scheduler: str | None = None
    trust: bool = False


def run_class(folder: ClassFolder, settings: Settings, workers: Workers) -> Overview:
    """The caller holds the folder's lock. Every input is checked before anything is graded."""
    assert settings.assignment and settings.download
    download, data = Path(settings.download), _path(settings.data)
    course = Course(_path(settings.course))
    assignment = course.assignment(settings.assignment, data)
    chosen = _chosen(assignment, settings.choose)
    times, extensions, export = map(
        _path, [settings.times, settings.extensions, settings.gradebook]
    )
    sheets = [path for path in (times, extensions, export) if path]
    if folder.gradebook in sheets:
        raise UsageError(f"Each run writes {folder.gradebook}. Give the platform's own export.")
    private = (folder.path, download, *sheets)
    digest = f"{assignment.digest()[:16]}-{engine_digest()[:16]}"

    with ExitStack() as stack:
        files, links = stack.enter_context(open_download(download, set(private)))
        sorting = sort_files(files, [*assignment.files, *assignment.given], settings.layout)
        if not sorting.hand_ins:
            raise UsageError(
                f"{download} has no submissions. It should hold a folder or an archive for each "
                "student, or be a bulk download from Canvas, Gradescope, MarkUs or Moodle."
            )
        headings = folder.headings()
        present = [student for hand_in in sorting.hand_ins for student in hand_in.students]
        everyone = [*map(msgspec.structs.replace, present), *_absent(headings, present)]
        gradebook = None
        if export:
            gradebook = Gradebook(export, settings.column, outline_of(assignment, chosen))
            gradebook.match(everyone, sorting.layout)
        roster = Roster(everyone)
        policy = Policy(
            roster, due=settings.due, zone=settings.timezone, times=times, extensions=extensions
        )
        folder.write_settings(settings)
        # A row that staff added is about the attempt that they could see: the last run's.
        seen = {
            s.id: headings[s.id].student.attempt if s.id in headings else s.attempt
            for s in everyone
        }
        maxima = {check.id: check.points for check in assignment.checks}
        StaffSheet(folder.staff_sheet, folder.history, roster).stamp(seen, maxima)

        setup = Setup(course.folder, assignment.id, data, workers.trust, private)
        local = stack.enter_context(closing(LocalPool(setup, workers.count)))
        grading = _Grading(folder, digest)
        is_done = [grading.is_done(each, headings) for each in sorting.hand_ins]
        lacks = [_lacks(each, headings) for each in sorting.hand_ins]
        pool: Pool = local
        if workers.scheduler and (any(lacks) or not all(is_done)):
            pool = stack.enter_context(closing(_cluster(workers, assignment, folder)))
        added = pool.installed(set[str]().union(*lacks)) if any(lacks) else set()
        changed = [
            hand_in
            for hand_in, done, lacked in zip(sorting.hand_ins, is_done, lacks, strict=True)
            if not done or lacked & added
        ]
        grading.grade(changed, pool)

        marker = ClassMarker(assignment, digest, chosen, policy)
        overview = Overview(marker.outline, policy.due)
        overview.graded = sum(len(hand_in.students) for hand_in in changed)
        overview.failures = grading.failures
        overview.unattributed = sorting.unattributed + [f"{link} (a link)" for link in links]
        overview.warnings += [
            *_open_questions(assignment, chosen, policy, everyone),
            *policy.warnings,
        ]
        # Read again, since staff may have saved it while we graded.
        sheet = StaffSheet(folder.staff_sheet, folder.history, roster)
        sheet.stamp(seen, maxima)
        publish(folder, everyone, marker, sheet, gradebook, overview, local)
    return overview


class _Grading:
    def __init__(self, folder: ClassFolder, digest: str) -> None:
        self._folder, self._digest = folder, digest
        self.failures = 0

    def is_done(self, hand_in: HandIn, headings: dict[str, Heading]) -> bool:
        """Also brings the records up to date where all but the files has changed."""
        for student in hand_in.students:
            old = headings.get(student.id)
            if (
                not old
                or old.retry
                or (old.student.attempt, old.grader) != (student.attempt, self._digest)
            ):
                return False
            if old.student != student:
                record = self._folder.read(student.id)
                self._folder.write(msgspec.structs.replace(record, student=student))
        return True

    def grade(self, hand_ins: list[HandIn], pool: Pool) -> None:
        if not hand_ins:
            return
        interval = 0.2 if sys.stderr.isatty() else 30
        with tqdm(desc="Grading", total=len(hand_ins), unit="", mininterval=interval) as progress:
            # Where the fault was ours, as when a worker dies, a submission gets one more turn.
            for last_turn in (False, True):
                lost = []
                for hand_in, future in as_finished(self._start(hand_ins, pool), pool.size):
                    try:
                        outcome = msgspec.json.decode(future.result(), type=Graded)
                    except UsageError:
                        raise
                    except Exception as error:
                        outcome = our_fault(error)
                    if outcome.retry and not last_turn:
                        lost.append(hand_in)
                        continue
                    self._store(hand_in, outcome)
                    progress.update()
                hand_ins = lost

    def _start(
        self, hand_ins: list[HandIn], pool: Pool
    ) -> Iterator[tuple[HandIn, int, Future[bytes]]]:
        for hand_in in hand_ins:
            try:
                name, content = pack(hand_in.files)
            except UsageError as error:
                outcome = Graded(problem=str(error))
            except READ_ERRORS as error:
                outcome = Graded(problem=f"The download cannot be read here: {error}", retry=True)
            else:
                yield hand_in, len(content), pool.grade(name, content)
                continue
            settled: Future[bytes] = Future()
            settled.set_result(msgspec.json.encode(outcome))
            yield hand_in, 0, settled

    def _store(self, hand_in: HandIn, outcome: Graded) -> None:
        lacks = lacked_by(outcome.result)
        for student in hand_in.students:
            self.failures += outcome.retry
            fields = msgspec.structs.asdict(outcome)
            self._folder.write(Record(student=student, grader=self._digest, lacks=lacks, **fields))


def _lacks(hand_in: HandIn, headings: dict[str, Heading]) -> set[str]:
    known = (headings[student.id] for student in hand_in.students if student.id in headings)
    return {module for heading in known for module in heading.lacks}


def _open_questions(
    assignment: Assignment, chosen: str | None, policy: Policy, students: list[Student]
) -> Iterator[str]:
    if assignment.options and not chosen:
        yield (
            f"No mark is final until --choose says which of {', '.join(assignment.options)} "
            f"counts. Until then the marks are those for {assignment.options[0]}."
        )
    untimed = [student for student in students if not policy.submitted(student)]
    unknown = sum(student.flagged_late is not False for student in untimed)
    if policy.due and unknown:
        yield (
            f"{unknown} of {len(students)} submissions have no time. Give their --times, or "
            "settle any `late` rows in the staff sheet."
        )
    elif not policy.due and len(untimed) < len(students):
        yield "Lateness is not counted, as no --due is given."


def _absent(headings: dict[str, Heading], present: list[Student]) -> Iterator[Student]:
    """Students of earlier downloads keep their rows: the latest may hold just a few latecomers."""
    known = {name for student in present for name in [student.id, *student.aliases]}
    for heading in headings.values():
        student = heading.student
        if known.isdisjoint([student.id, *student.aliases]):
            note = "Not in the latest download: this mark is from an earlier one."
            yield msgspec.structs.replace(student, notes=[*student.notes, note])


def _chosen(assignment: Assignment, choice: str | None) -> str | None:
    if choice is None or choice in assignment.options:
        return choice
    if not assignment.options:
        raise UsageError(f"{assignment.id} has no questions to --choose between.")
    raise UsageError(f"--choose takes {' or '.join(assignment.options)}, not {choice!r}.")


def _cluster(workers: Workers, assignment: Assignment, folder: ClassFolder) -> Pool:
    assert workers.scheduler
    try:
        from grader.classroom.grading.cluster import Cluster
    except ModuleNotFoundError:
        raise UsageError("--scheduler needs Dask: install grader with its `dask` extra.") from None
    return Cluster(workers.scheduler, assignment, workers.trust, folder.path)


def _path(setting: str | None) -> Path | None:
    return Path(setting) if setting else None
