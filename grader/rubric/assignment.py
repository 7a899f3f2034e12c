"""An assignment: what students write, and the questions that are marked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from grader.errors import AssignmentError, GraderError
from grader.files import files_under
from grader.late import Late
from grader.program import Program, Rule, Wanted
from grader.result import Kind, Question
from grader.rubric.checks import Check
from grader.rubric.edits import Convention, Mistake
from grader.rubric.parts import require_amounts, require_lists
from grader.rubric.ready import Part
from grader.rubric.recipes import Recipe
from grader.rubric.targets import Target
from grader.values.compare import digest
from grader.values.forms import Form, anything

Visibility = Literal["visible", "hidden", "after_due_date", "after_published"]


class File:
    """One of the student's files, on which its functions and values are declared."""

    def __init__(self, assignment: Assignment, name: str, kind: Kind) -> None:
        self._assignment = assignment
        self._name = name
        self._kind = kind

    def function(
        self,
        name: str,
        returns: Mapping[str, Form] | None = None,
        *,
        uses: Sequence[str] = (),
        aliases: Sequence[str] = (),
        spare_outputs: int = 0,
        draws: bool = False,
        in_write_up: bool = False,
    ) -> None:
        """Declare a function, or a method as `Class.method`.

        `returns` names each output and gives its form. `uses` lists the declared functions that it
        calls, whose mistakes it must not pay for again. `draws` makes its items figures.
        With `in_write_up`, a write-up may hold it instead of the code. That is so for figures and
        answers too, if the assignment has a `write_up`.
        """
        if self._name in self._assignment.octave_files and ("." in name or draws):
            raise AssignmentError(f"{name} is a method or draws, so it cannot come in Octave")
        if not isinstance(returns, Mapping | None):
            raise AssignmentError(f'name each output of {name}, as in `{{"loss": scalar}}`')
        require_lists(uses=uses, aliases=aliases)
        for helper in uses:
            if "." in helper or self._assignment.target(helper).is_value:
                raise AssignmentError(f"{name} can use only top-level functions, not {helper}")
        for output, form in (returns or {}).items():
            if not callable(form):
                raise AssignmentError(f"the form of {output} should be `scalar`, `vector`, ...")
        is_shown = draws or self._kind == "answer"
        self._declare(
            Target(
                name=name,
                file=self._name,
                kind="figure" if draws else self._kind,
                returns=dict(returns or {"result": anything}),
                spare_outputs=spare_outputs,
                uses=tuple(uses),
                aliases=tuple(aliases),
                in_write_up=in_write_up or (self._assignment.write_up and is_shown),
            )
        )

    def value(self, name: str, form: Form = anything) -> None:
        """Declare a typed answer: a top-level name that the student sets."""
        if self._name in self._assignment.octave_files:
            raise AssignmentError(f"{name} is not a function, so it cannot come in Octave")
        self._declare(
            Target(
                name=name,
                file=self._name,
                kind="answer",
                returns={name: form},
                is_value=True,
                in_write_up=self._assignment.write_up,
            )
        )

    def _declare(self, target: Target) -> None:
        if self._assignment.targets.setdefault(target.name, target) is not target:
            raise AssignmentError(f"{target.name} is declared twice")


class Assignment:
    """Made once in `rubric.py`. Limits are CPU seconds: for each check, and for a submission."""

    # Set by `Course`, from the assignment's folder.
    id: str
    folder: Path
    data_folder: Path
    seed: str

    def __init__(
        self,
        title: str,
        *,
        given: Sequence[str] = (),
        seconds: float = 5,
        budget: float = 300,
        megabytes: int = 1024,
        late: Late | None = None,
        python2: bool = False,
        visibility: Visibility = "visible",
        write_up: bool = False,
    ) -> None:
        require_lists(given=given)
        require_amounts(seconds=seconds, budget=budget, megabytes=megabytes)
        self.title = title
        self.given = list(given)
        self.seconds = seconds
        self.budget = budget
        self.megabytes = megabytes
        self.late = late
        self.python2 = python2
        self.visibility = visibility
        self.write_up = write_up
        self.files: list[str] = []
        self.octave_files: list[str] = []
        self.targets: dict[str, Target] = {}
        self.questions: list[Question] = []
        self.checks: list[Check] = []
        self.unapplied: list[str] = []  # the targets of decorators that have got no function
        self.rules: list[Rule] = []
        self.overflow_probes: dict[str, Recipe] = {}
        self.mistakes: list[Mistake] = []
        self.conventions: list[Convention] = []
        self.guides: dict[str, str] = {}
        self.equivalent_mutants: dict[str, str] = {}
        self.data_files: dict[str, Path] = {}

    # What an author calls.

    def file(self, name: str, *, octave: bool = False) -> File:
        """A file of code that students complete, or with `octave` may replace by .m files."""
        self.files.append(name)
        if octave:
            self.octave_files.append(name)
        return File(self, name, "code")

    def answers(self, name: str = "answers.py") -> File:
        """The file of typed answers: values, and derivations written as small functions."""
        self.files.append(name)
        return File(self, name, "answer")

    def question(
        self, id: str, title: str, *, extra_credit: bool = False, option: str | None = None
    ) -> Part:
        """Add a numbered part. Of the parts that have an `option`, one option's count."""
        if any(question.id == id for question in self.questions):
            raise AssignmentError(f"there are two questions {id}")
        self.questions.append(Question(id, title, extra_credit, option))
        return Part(self, self.questions[-1])

    def forbid_imports(self, modules: Sequence[str], *, targets: Sequence[str]) -> None:
        """A target that uses one of these modules earns nothing, and is shown the line."""
        require_lists(modules=modules, targets=targets)
        for name in targets:
            self.target(name)
        self.rules.append(Rule("no_imports", tuple(targets), tuple(modules)))

    def forbid_calls(self, functions: Sequence[str], *, targets: Sequence[str]) -> None:
        """A target that uses one of these functions, under any name, earns nothing.

        Example:
            hw.forbid_calls(["numpy.sort", "sorted"], targets=["merge_sort"])
        """
        require_lists(functions=functions, targets=targets)
        for name in targets:
            self.target(name)
        self.rules.append(Rule("no_calls", tuple(targets), tuple(functions)))

    def advise_on_overflow(self, target: str, extreme: Recipe) -> None:
        """Remark, at no cost, if the function overflows on this recipe's first case."""
        self.overflow_probes[self.target(target).name] = extreme

    def data(self, name: str) -> Path:
        """A data file's path, for use inside a recipe or a check."""
        if name not in self.data_files:
            raise GraderError(f"the data file {name} is missing")
        return self.data_files[name]

    def hidden(self, name: str) -> Path:
        """The path of a file in `reference/ID/hidden/`, which no worker and no kit gets.

        Example:
            labels = np.load(hw.hidden("test_labels.npy"))
        """
        if not (path := self.folder / "hidden" / name).is_file():
            raise GraderError(f"the hidden file {name} is missing")
        return path

    # What the engine calls.

    def add(self, check: Check) -> None:
        require_amounts(points=check.points, cases=check.cases, seconds=check.seconds)
        check.seconds = min(check.seconds, self.budget)
        if check.cases < 1:
            raise AssignmentError(f"{check.id} needs at least one case")
        if any(other.id == check.id for other in self.checks):
            raise AssignmentError(f"there are two checks {check.id}")
        self.checks.append(check)

    def target(self, name: str) -> Target:
        if name not in self.targets:
            raise AssignmentError(f"{name} is not declared: add `.function({name!r}, ...)` first")
        return self.targets[name]

    def helpers_of(self, target: str) -> list[str]:
        """What the target uses, directly or not, in the order of declaration.

        A class's methods share its state, so each depends on what the others use.
        """
        root = self.targets[target].root
        uses = {name for each in self.targets.values() if each.root == root for name in each.uses}
        found = uses.union(*map(self.helpers_of, uses))
        return [name for name in self.targets if name in found]

    def required_calls(self, target: str) -> tuple[str, ...]:
        """What the rules oblige the target to call. Any method of a class may make the call."""
        root = target.partition(".")[0]
        rules = (rule for rule in self.rules if rule.kind == "must_call")
        return tuple(n for r in rules if r.targets[0].partition(".")[0] == root for n in r.names)

    @property
    def options(self) -> list[str]:
        return list(dict.fromkeys(q.option for q in self.questions if q.option is not None))

    @cached_property
    def solution(self) -> dict[str, bytes]:
        """The staff's versions of the student's files."""
        return {name: (self.folder / name).read_bytes() for name in self.files}

    @cached_property
    def given_files(self) -> dict[str, bytes]:
        return {name: (self.folder / name).read_bytes() for name in self.given}

    def program(self, files: dict[str, bytes]) -> Program:
        """These files, as an attempt at this assignment."""
        wanted = {
            t.root: Wanted(t.root, t.file, t.aliases, len(t.returns), t.is_value)
            for t in self.targets.values()
        }
        return Program(
            files=files,
            wanted=list(wanted.values()),
            given=self.given_files,
            data={name: str(path) for name, path in self.data_files.items()},
            rules=self.rules,
            python2=self.python2,
        )

    def staff_files(self) -> dict[str, bytes]:
        """Everything that grading needs of a course's folder, by its path there."""
        own = files_under(self.folder, ["alternatives"])
        data = {f"data/{self.id}/{n}": path.read_bytes() for n, path in self.data_files.items()}
        return {f"reference/{self.id}/{name}": content for name, content in own.items()} | data

    def digest(self) -> str:
        """Changes whenever the rubric, the solution or the data does."""
        return digest(self.staff_files()).hex()
