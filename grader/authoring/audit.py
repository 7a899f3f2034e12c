"""Proving that an assignment's checks are fair and strict."""

from __future__ import annotations

import os
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path
from textwrap import indent
from typing import Any, Literal, NamedTuple

from grader.authoring import reach
from grader.authoring.examiner import JUNK, NONSENSE, Examiner, Fate
from grader.authoring.mutants import Mutant, mutants
from grader.files import files_under
from grader.judge import Judge
from grader.judge.judge import select
from grader.rubric.assignment import Assignment
from grader.rubric.course import Course
from grader.rubric.edits import Edit
from grader.sandbox import open_sandbox

MUTANTS_TO_CATCH = 0.95
RIGHT_SOLUTIONS = 3
MOST_PROCESSES = 8
MOST_PAIRS = 24


class Finding(NamedTuple):
    level: Literal["ok", "warning", "FAILED"]
    summary: str
    details: Sequence[str] = ()

    def __str__(self) -> str:
        return "\n".join(
            [f"{self.level:<8}{self.summary}", *(indent(d, " " * 10) for d in self.details)]
        )


class Audited(NamedTuple):
    """Enough for another process to load the assignment."""

    course: Path | None
    id: str
    data: Path | None = None
    only: tuple[str, ...] = ()

    def load(self) -> Assignment:
        return Course(self.course).assignment(self.id, self.data)


def audit(subject: Audited, *, with_mutants: bool = True) -> Iterator[Finding]:
    assignment = subject.load()
    targets = {check.target for check in select(assignment, subject.only)} - {""}
    changes = [
        mutant
        for mutant in (mutants(assignment) if with_mutants else ())
        if not subject.only or targets & set(reach.affected(assignment, {mutant.definition})[:1])
    ]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    processes = min(cores or 1, MOST_PROCESSES)
    pool = ProcessPoolExecutor(processes, get_context("spawn"))

    def submit(experiment: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return pool.submit(_examine, subject, experiment, *arguments)

    try:
        yield from _findings(assignment, targets, changes, submit)
    finally:
        pool.shutdown(cancel_futures=True)


def _findings(
    assignment: Assignment,
    targets: set[str],
    changes: list[Mutant],
    submit: Callable[..., Future[Any]],
) -> Iterator[Finding]:
    alternatives = _alternatives(assignment)
    solutions = {"the reference": {}, **alternatives}
    right = {name: submit(Examiner.right, files) for name, files in solutions.items()}
    faults, _ = right["the reference"].result()
    yield _finding("the reference earns every automatic point", faults)
    if faults:
        return

    junk = {
        f"returning {n}" if n else "the template": submit(Examiner.template, n)
        for n in (None, *JUNK)
    }
    junk |= {f"returning {n}": submit(Examiner.nonsense, how) for n, how in NONSENSE.items()}
    conventions, mistakes = (
        {e.id: submit(method, i) for i, e in enumerate(edits) if targets & set(e.targets)}
        for method, edits in (
            (Examiner.convention, assignment.conventions),
            (Examiner.mistake, assignment.mistakes),
        )
    )
    pairs = {
        f"{first.id} and {second.id}": submit(Examiner.pair, first, second)
        for first, second in _pairs(assignment, targets, changes)
    }
    unrepeatable = submit(Examiner.unrepeatable)
    too_quick = submit(Examiner.too_quick)
    fates = [submit(Examiner.fate, mutant) for mutant in changes]

    faults = [f"{name}: {fault}" for name, job in right.items() for fault in job.result()[0]]
    if alternatives:
        yield _finding(f"the other right solutions get full marks ({len(alternatives)})", faults)
    yield _finding("the recipes repeat their cases", unrepeatable.result())
    yield _finding("the template, constants, errors and nonsense earn nothing", _faults(junk))
    if conventions:
        yield _finding(f"the conventions get full marks ({len(conventions)})", _faults(conventions))
    if mistakes:
        summary = f"the known mistakes lose marks once, and are named ({len(mistakes)})"
        yield _finding(summary, _faults(mistakes))
    if pairs:
        yield _finding(
            f"a second mistake never raises the mark ({len(pairs)} pairs)", _faults(pairs)
        )
    if changes:
        outcomes = [(m, job.result()) for m, job in zip(changes, fates, strict=True)]
        # One mutant is enough to show each fault.
        if raised := {fate.fault: mutant.id for mutant, fate in outcomes if fate.fault}:
            faults = [f"{fault}\n  on the mutant {id}" for fault, id in raised.items()]
            yield _finding("the checks fail wrong code, and do not raise on it", faults)
        yield _mutant_finding(assignment, outcomes)
    slow = [f"{name}: {warning}" for name, job in right.items() for warning in job.result()[1]]
    warnings = {
        "time limits are close to a right solution's time": slow,
        "the reference is too quick to time, so give it larger inputs": too_quick.result(),
        f"fewer than {RIGHT_SOLUTIONS} other right solutions in alternatives/": _seldom_solved(
            assignment, targets, alternatives
        ),
        "prose has no guide in marking.py": [
            c.id for c in assignment.checks if c.style == "prose" and c.id not in assignment.guides
        ],
    }
    yield from (Finding("warning", text, details) for text, details in warnings.items() if details)


def _pairs(
    assignment: Assignment, targets: set[str], changes: list[Mutant]
) -> list[tuple[Edit, Edit]]:
    """Mistakes of which one can reach the other's target. Mutants make up a short list."""
    chooser = random.Random(assignment.seed)
    known = [
        Edit(m.targets, m.name, m.change) for m in assignment.mistakes if targets & set(m.targets)
    ]
    drawn = chooser.sample(changes, min(len(changes), MOST_PAIRS))
    reached = cache(lambda names: set(reach.affected(assignment, set(names))))
    found: list[tuple[Edit, Edit]] = []
    for edits in (known, [Edit(m.definition, m.id, m.change) for m in drawn]):
        related = [
            (a, b) for a, b in combinations(edits, 2) if reached(a.targets) & reached(b.targets)
        ]
        found += chooser.sample(related, min(len(related), MOST_PAIRS - len(found)))
    return found


def _finding(claim: str, faults: list[str]) -> Finding:
    return Finding("FAILED" if faults else "ok", claim, faults)


def _faults(jobs: dict[str, Future[list[str]]]) -> list[str]:
    return [f"{name}: {fault}" for name, job in jobs.items() for fault in job.result()]


def _mutant_finding(assignment: Assignment, outcomes: list[tuple[Mutant, Fate]]) -> Finding:
    total, survivors = len(outcomes), [mutant for mutant, fate in outcomes if not fate.caught]
    reasons = {m.id: f"the convention {f.convention}" for m, f in outcomes if f.convention}
    reasons |= assignment.equivalent_mutants
    caught = total - len(survivors)
    unexplained = sum(mutant.id not in reasons for mutant in survivors)
    details = [
        f"{mutant.id}\n{indent(mutant.diff, '  ')}\n  "
        + (f"equivalent: {reasons[mutant.id]}" if mutant.id in reasons else "SURVIVED")
        for mutant in survivors
    ]
    summary = (
        f"{caught} of {total} mutants are caught ({caught / total:.1%}); "
        f"{len(survivors) - unexplained} are equivalent"
    )
    if caught < MUTANTS_TO_CATCH * (caught + unexplained):
        return Finding("FAILED", summary, details)
    return Finding("warning" if unexplained else "ok", summary, details)


def _alternatives(assignment: Assignment) -> dict[str, dict[str, bytes]]:
    """The files of each folder in `alternatives/`, which replace the solution's."""

    def place(path: str) -> str:
        """A package's files need not be in their folders."""
        fitting = [name for name in assignment.files if name.endswith(f"/{path}")]
        return fitting[0] if len(fitting) == 1 and path not in assignment.files else path

    return {
        folder.name: {place(path): content for path, content in files_under(folder).items()}
        for folder in sorted(assignment.folder.glob("alternatives/[!._]*"))
        if folder.is_dir()
    }


def _seldom_solved(
    assignment: Assignment, targets: set[str], alternatives: dict[str, dict[str, bytes]]
) -> list[str]:
    spellings = {alias: t.name for t in assignment.targets.values() for alias in t.aliases}
    rewritten = (n for files in alternatives.values() for n in reach.changed(assignment, files))
    counts = Counter(spellings.get(name, name) for name in rewritten)
    return [
        f"{name} has {counts[name]}"
        for name, target in assignment.targets.items()
        if name in targets and target.kind == "code" and counts[name] < RIGHT_SOLUTIONS
    ]


@cache
def _examiner(subject: Audited) -> Examiner:
    """One for each process of the pool. The code is the instructor's own."""
    return Examiner(Judge(subject.load(), open_sandbox(trust=True)), subject.only)


def _examine(subject: Audited, experiment: Callable[..., Any], *arguments: Any) -> Any:
    return experiment(_examiner(subject), *arguments)
