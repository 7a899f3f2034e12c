"""Chooses a submission's language, and gives the judge one worker whichever it is."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from grader.program import Outline, Program
from grader.rubric.assignment import Assignment
from grader.sandbox.protocol import Call, Reply, Sandbox, StandIns, Worker

#: Octave's loops are slower than Python's, so its time limits are this many times longer.
OCTAVE_SLOWNESS = 4
_FOR_A_READER = "Your functions are in Octave, so a person will mark this from what you handed in."


def start_worker(assignment: Assignment, sandbox: Sandbox, files: dict[str, bytes]) -> Worker:
    python = sandbox.start(assignment.program(files), assignment.megabytes)
    octave = _octave_part(assignment, files)
    if octave is None:
        return python
    try:
        outline = outline_with_octave(assignment, files, python.outline)
    except BaseException:
        python.close()
        raise
    if outline is None:
        return python
    return _Bilingual(outline, python, octave, lambda: sandbox.start(octave, assignment.megabytes))


def outline_with_octave(
    assignment: Assignment, files: dict[str, bytes], python: Outline
) -> Outline | None:
    """The whole submission's outline, or None if it is to be graded as Python alone.

    Of the functions that may come in either language, the language with more of them counts.
    """
    octave = _octave_part(assignment, files)
    if octave is None:
        return None
    in_python = sum(wanted.name not in python.absent for wanted in octave.wanted)
    if in_python == len(octave.wanted):
        return None
    from grader.loading.octave import Finder, outline

    finder = Finder(octave)
    has_python = in_python or any(wanted.name in python.definitions for wanted in octave.wanted)
    if len(finder.homes) > in_python or (finder.is_begun and not has_python):
        return _joined(assignment, python, outline(finder, octave.rules), octave)
    return None


def _octave_part(assignment: Assignment, files: dict[str, bytes]) -> Program | None:
    if not assignment.octave_files or not any(path.endswith(".m") for path in files):
        return None
    program = assignment.program(files)
    wanted = [wanted for wanted in program.wanted if wanted.file in assignment.octave_files]
    return replace(program, wanted=wanted, language="octave")


def _joined(assignment: Assignment, python: Outline, joined: Outline, octave: Program) -> Outline:
    """What Python is left with waits for a person if it is absent, or would have to call Octave."""
    names = {wanted.name for wanted in octave.wanted}
    joined.definitions |= {n: d for n, d in python.definitions.items() if n not in names}
    joined.absent |= {n: why for n, why in python.absent.items() if n not in names}
    joined.ambiguous |= {n: why for n, why in python.ambiguous.items() if n not in names}
    joined.breaches += [breach for breach in python.breaches if breach.target not in names]
    joined.notes += python.notes
    if unused := [f"`{name}`" for name in sorted(names - python.absent.keys())]:
        joined.notes.append(f"Graded your Octave functions, not the Python {', '.join(unused)}.")
    for name, target in assignment.targets.items():
        needs_octave = not names.isdisjoint(assignment.helpers_of(name))
        if name not in names and (needs_octave or target.root in python.absent):
            joined.ambiguous[target.root] = _FOR_A_READER
    return joined


class _Bilingual:
    """Implements `Worker`. Octave starts at its first call, so without it only those calls fail."""

    def __init__(
        self, outline: Outline, python: Worker, octave: Program, start: Callable[[], Worker]
    ) -> None:
        self.outline = outline
        self.generation = python.generation  # only Python has objects
        self.seconds_used = 0.0
        self._python = self._busy = python
        self._octave: Worker | None = None
        self._start_octave = start
        self._names = {wanted.name for wanted in octave.wanted}

    def send(
        self, calls: Sequence[Call], seconds: float, stand_ins: StandIns | None = None
    ) -> None:
        """A batch is always for one function or object."""
        if calls and calls[0].on is None and calls[0].name in self._names:
            self._busy = self._octave = self._octave or self._start_octave()
            seconds *= OCTAVE_SLOWNESS
        else:
            self._busy = self._python
        self._busy.send(calls, seconds, stand_ins)

    def receive(self) -> list[Reply]:
        try:
            return self._busy.receive()
        finally:
            in_octave = self._octave.seconds_used if self._octave else 0.0
            self.seconds_used = self._python.seconds_used + in_octave / OCTAVE_SLOWNESS
            self.generation = self._python.generation

    def close(self) -> None:
        self._python.close()
        if self._octave:
            self._octave.close()
