"""Chooses a submission's language, and gives the judge one worker whichever it is."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from grader.languages.language import Filler, Language
from grader.languages.octave import language as octave
from grader.languages.python import language as python
from grader.program import Outline, Program, Setbacks
from grader.rubric.assignment import Assignment
from grader.sandbox.protocol import Call, Reply, Sandbox, StandIns, Worker

#: By the name that a listing gives. Any target can be written in the first.
LANGUAGES: dict[str, Language] = {"python": python, "octave": octave}


def stubs(assignment: Assignment, filler: Filler | None = None) -> dict[str, bytes]:
    """Every file of `stubs/ID/`."""
    each = (language.stubs(assignment, filler) for language in LANGUAGES.values())
    return {name: stub for files in each for name, stub in files.items()} | assignment.given_files


def find(assignment: Assignment, files: dict[str, bytes]) -> Outline:
    """For one's own code only."""
    outline = python.find(assignment.program(files))
    other = _other_language(assignment, files, lambda: outline)
    return other[2] if other else outline


def start_worker(
    assignment: Assignment, sandbox: Sandbox, in_python: Program, megabytes: int
) -> Worker:
    files, worker = in_python.files, python.load(in_python, sandbox, megabytes)
    try:
        other = _other_language(assignment, files, lambda: worker.outline)
    except BaseException:
        worker.close()
        raise
    if other is None:
        return worker
    language, program, outline = other
    return _Bilingual(
        outline,
        worker,
        program,
        language.SLOWNESS,
        lambda: language.load(program, sandbox, megabytes),
    )


def _other_language(
    assignment: Assignment, files: dict[str, bytes], in_python: Callable[[], Outline]
) -> tuple[Language, Program, Outline] | None:
    """Of the functions that may come in two languages, the one with more of them written counts."""
    for language in list(LANGUAGES.values())[1:]:
        if program := language.part(assignment, files):
            names = {wanted.name for wanted in program.wanted}
            own, other = in_python(), language.find(program)
            ours, theirs = (
                (len(names - o.absent.keys()), bool(names & o.definitions.keys()))
                for o in (own, other)
            )
            if theirs > ours:
                return language, program, _joined(assignment, own, other, names, language.NAME)
    return None


def _joined(
    assignment: Assignment, own: Outline, joined: Outline, names: set[str], language: str
) -> Outline:
    """What Python is left with waits for a person if it is absent, or would call the others."""
    joined.definitions |= {n: d for n, d in own.definitions.items() if n not in names}
    joined.absent |= {n: why for n, why in own.absent.items() if n not in names}
    joined.ambiguous |= {n: why for n, why in own.ambiguous.items() if n not in names}
    joined.breaches += [breach for breach in own.breaches if breach.target not in names]
    joined.notes += own.notes
    if unused := [f"`{name}`" for name in sorted(names - own.absent.keys())]:
        joined.notes.append(
            f"Graded your {language} functions, not the Python {', '.join(unused)}."
        )
    reason = (
        f"Your functions are in {language}, so a person will mark this from what you handed in."
    )
    for name, target in assignment.targets.items():
        calls_others = not names.isdisjoint(assignment.helpers_of(name))
        if name not in names and (calls_others or target.root in own.absent):
            joined.ambiguous[target.root] = reason
    return joined


class _Bilingual:
    """Implements `Worker`. If the other language is not installed, only its calls fail."""

    def __init__(
        self,
        outline: Outline,
        python: Worker,
        other: Program,
        slowness: float,
        start: Callable[[], Worker],
    ) -> None:
        self.outline = outline
        self.generation = python.generation  # only Python has objects
        self.seconds_used = self.cpu_seconds = 0.0
        self.abandoned = python.abandoned
        self._python = self._busy = python
        self._other: Worker | None = None
        self._start_other = start
        self._slowness = slowness
        self._names = {wanted.name for wanted in other.wanted}

    @property
    def setbacks(self) -> Setbacks:
        return self._python.setbacks

    def send(
        self, calls: Sequence[Call], seconds: float, stand_ins: StandIns | None = None
    ) -> None:
        """A batch is always for one function or object."""
        if calls and calls[0].on is None and calls[0].name in self._names:
            self._busy = self._other = self._other or self._start_other()
            seconds *= self._slowness
        else:
            self._busy = self._python
        self._busy.send(calls, seconds, stand_ins)

    def receive(self) -> list[Reply]:
        try:
            return self._busy.receive()
        finally:
            in_other = self._other.seconds_used if self._other else 0.0
            self.seconds_used = self._python.seconds_used + in_other / self._slowness
            in_other = self._other.cpu_seconds if self._other else 0.0
            self.cpu_seconds = self._python.cpu_seconds + in_other / self._slowness
            self.generation = self._python.generation

    def close(self) -> None:
        self._python.close()
        if self._other:
            self._other.close()
