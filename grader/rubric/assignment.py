"""An assignment: what students write, and the questions that are marked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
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
from grader.rubric.solution import SolutionSource
from grader.rubric.targets import Declaration, Returns, Target, require_forms
from grader.values import forms
from grader.values.compare import digest
from grader.values.forms import Form, anything

Visibility = Literal["visible", "hidden", "after_due_date", "after_published"]
ANSWERS = "answers.py"

#: While a rubric runs, where its declarations are: the solution's folder, or a kit's list.
ORIGIN: ContextVar[Path | Sequence[Declaration]] = ContextVar("origin", default=())


class File:
    """One of the student's files, on which its functions and values can be declared in full.

    Example:
        code = hw.file("model.py")
    """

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
        """Declare a function, or a method as `Class.method`, taking nothing from the solution.

        `returns` names each output and gives its form. `uses` lists the declared functions that it
        calls, whose mistakes it must not pay for again. `draws` makes its items figures.
        With `in_write_up`, a write-up may hold it instead of the code. That is so for figures and
        answers too, if the assignment has a `write_up`.

        Example:
            code.function("train", {"w": vector, "losses": vector}, uses=["loss"])
        """
        if not isinstance(returns, Mapping | None):
            raise AssignmentError(f'name each output of {name}, as in `{{"loss": scalar}}`')
        require_lists(uses=uses, aliases=aliases)
        self._assignment.require_helpers(name, uses)
        require_forms(returns or {})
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
        """Declare a typed answer: a top-level name that the student sets.

        Example:
            hw.answers().value("TEST_ERRORS", scalar)
        """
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
        assignment, name = self._assignment, target.name
        if name in assignment.read_targets:
            assignment.require_unchecked(name)
            assignment.read_targets.remove(name)
        elif name in assignment.targets:
            raise AssignmentError(f"{name} is declared twice")
        assignment.targets[name] = target
        assignment.require_fit_for_octave(target)


class Assignment:
    """Made once in `rubric.py`. Limits are CPU seconds: for each check, and for a submission.

    Example:
        hw = Assignment("Linear regression")
        hw.question("1", "The loss").matches("loss", arrays(X="n d", y="n", w="d"), points=4)
    """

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
        data_folders: Sequence[str] = (),
        seconds: float = 5,
        budget: float = 300,
        megabytes: int = 1024,
        late: Late | None = None,
        python2: bool = False,
        visibility: Visibility = "visible",
        write_up: bool = False,
    ) -> None:
        require_lists(given=given, data_folders=data_folders)
        require_amounts(seconds=seconds, budget=budget, megabytes=megabytes)
        self.title = title
        self.given = list(given)
        self.data_folders = list(data_folders)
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
        self.read_targets: list[str] = []  # those that no `File` declares
        self.with_own_uses: set[str] = set()  # those of them whose `uses` the author gives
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
        self._origin = ORIGIN.get()
        self._kinds: dict[str, Kind] = {}  # of the files that the rubric names
        self._with_own_returns: set[str] = set()

    # What an author calls.

    def file(self, name: str, *, octave: bool = False) -> File:
        """A file of code that students complete, or with `octave` may replace by .m files.

        A file that holds a target needs no such line.

        Example:
            hw.file("model.py", octave=True)
        """
        if octave:
            self.octave_files.append(name)
        return self._add_file(name, "code")

    def answers(self, name: str = ANSWERS) -> File:
        """The file of typed answers: values, and derivations written as small functions.

        A file that is called `answers.py` is taken as that anyway.

        Example:
            hw.answers("derivations.py")
        """
        return self._add_file(name, "answer")

    def declare(
        self,
        name: str,
        returns: Returns | None = None,
        *,
        uses: Sequence[str] | None = None,
        aliases: Sequence[str] | None = None,
        spare_outputs: int | None = None,
        draws: bool | None = None,
        in_write_up: bool | None = None,
    ) -> None:
        """Make a name of the solution a target, and override what is read about it there.

        `returns` gives its outputs' forms, their names, or a dict of both. The other options are
        those of `File.function`. Whatever is left out still comes from the solution.

        Example:
            hw.declare("train", (column, vector), aliases=["fit"])
        """
        target = self.target(name)
        require_lists(uses=uses or (), aliases=aliases or ())
        if returns is not None and (outputs := target.overridden(returns)) != target.returns:
            if name in self._with_own_returns or name not in self.read_targets:
                raise AssignmentError(f"the outputs of {name} are declared twice")
            if any(c.target == name and c.body is None and not c.rule for c in self.checks):
                raise AssignmentError(f"give the outputs of {name} at its first `matches`")
            target.returns = outputs
        if returns is not None:
            self._with_own_returns.add(name)
        if draws is not None:
            self.require_unchecked(name)
            self._set_kind(target, draws)
        if uses is not None:
            self.require_helpers(name, uses)
            self.with_own_uses.add(name)
            target.uses = tuple(uses)
        if aliases is not None:
            target.aliases = tuple(aliases)
        if spare_outputs is not None:
            target.spare_outputs = spare_outputs
        if in_write_up is not None:
            target.in_write_up = in_write_up

    def question(
        self, id: str, title: str, *, extra_credit: bool = False, option: str | None = None
    ) -> Part:
        """Add a numbered part. Of the parts that have an `option`, one option's count.

        Example:
            part = hw.question("2b", "The gradient")
        """
        if any(question.id == id for question in self.questions):
            raise AssignmentError(f"there are two questions {id}")
        self.questions.append(Question(id, title, extra_credit, option))
        return Part(self, self.questions[-1])

    def forbid_imports(self, modules: Sequence[str], *, targets: Sequence[str]) -> None:
        """A target that uses one of these modules earns nothing, and is shown the line.

        Example:
            hw.forbid_imports(["sklearn"], targets=["fit", "predict"])
        """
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
        """Remark, at no cost, if the function overflows on this recipe's first case.

        Example:
            hw.advise_on_overflow("softmax", arrays(z=np.array([900.0, -900.0])))
        """
        self.overflow_probes[self.target(target).name] = extreme

    def data(self, name: str) -> Path:
        """A data file's path, for use inside a recipe or a check.

        Example:
            X = np.loadtxt(hw.data("wine.csv"), delimiter=",")
        """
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
        """The target of this name, which is read from the solution if it is not declared yet."""
        if not isinstance(name, str):
            raise AssignmentError(f"a target is given by its name, as a string, not as {name!r}")
        if name not in self.targets:
            if (declaration := self._find(name, list(self._kinds))) is None:
                raise AssignmentError(
                    f"{name} is not declared, and no file of the solution defines it"
                    + (" (`given` files are not searched)" if self.given else "")
                )
            self.adopt(declaration)
        return self.targets[name]

    def adopt(self, declaration: Declaration) -> None:
        name, file = declaration.name, declaration.file
        if file not in self.files:
            self.files.append(file)
        self.read_targets.append(name)
        self.targets[name] = target = Target(
            name=name,
            file=file,
            kind="code",
            returns={output: getattr(forms, form) for output, form in declaration.returns.items()},
            is_value=declaration.is_value,
            uses=declaration.uses,
        )
        self._set_kind(target, declaration.draws)

    def parameters(self, target: str) -> tuple[str, ...]:
        """The names of a target's positional parameters, as the solution has them."""
        declaration = self._find(target, [self.target(target).file])
        return declaration.parameters if declaration else ()

    def require_helpers(self, name: str, uses: Sequence[str]) -> None:
        for helper in uses:
            if "." in helper or self.target(helper).is_value:
                raise AssignmentError(f"{name} can use only top-level functions, not {helper}")
            if name == helper or name in self.helpers_of(helper):
                raise AssignmentError(f"{name} and {helper} cannot each be a helper of the other")

    def require_unchecked(self, name: str) -> None:
        if any(check.target == name for check in self.checks):
            raise AssignmentError(f"declare {name} before its first check")

    def require_fit_for_octave(self, target: Target) -> None:
        if target.file not in self.octave_files:
            return
        if target.is_value:
            raise AssignmentError(f"{target.name} is not a function, so it cannot come in Octave")
        if "." in target.name or target.kind == "figure":
            raise AssignmentError(
                f"{target.name} is a method or draws, so it cannot come in Octave"
            )

    @cached_property
    def source(self) -> SolutionSource:
        assert isinstance(self._origin, Path), "a kit has no solution"
        return SolutionSource(self._origin, self.given)

    def _find(self, name: str, preferred: Sequence[str]) -> Declaration | None:
        if isinstance(self._origin, Path):
            return self.source.find(name, preferred)
        return next((each for each in self._origin if each.name == name), None)

    def _add_file(self, name: str, kind: Kind) -> File:
        if name in self._kinds or name not in self.files:
            self.files.append(name)
        self._kinds[name] = kind
        for target in (each for each in self.targets.values() if each.file == name):
            before = target.kind
            if target.name in self.read_targets:
                self._set_kind(target, draws=before == "figure")
            if target.kind != before:
                self.require_unchecked(target.name)
        return File(self, name, kind)

    def _set_kind(self, target: Target, draws: bool) -> None:
        usual = self._kinds.get(target.file, "answer" if target.file == ANSWERS else "code")
        target.kind = "answer" if target.is_value else "figure" if draws else usual
        target.in_write_up = self.write_up and target.kind != "code"
        self.require_fit_for_octave(target)

    def helpers_of(self, target: str) -> list[str]:
        """What the target uses, directly or not, in the order of declaration.

        A class's methods share its state, so each depends on what the others use.
        """
        roots = [self.targets[target].root]
        for root in roots:  # grows as it goes
            uses = {name for t in self.targets.values() if t.root == root for name in t.uses}
            roots += uses.difference(roots)
        return [name for name in self.targets if name in roots[1:]]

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
