"""A question, and the ways of adding a check to it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Protocol, TypedDict

from grader.errors import AssignmentError
from grader.program import Rule
from grader.result import Question
from grader.rubric.checks import Body, Check, Style
from grader.rubric.drivers import Driver, formed
from grader.rubric.recipes import Recipe, no_input
from grader.rubric.shapes import ShapeRecipe
from grader.rubric.targets import Returns, Target
from grader.values.kind import ATOL, RTOL, Tolerance

if TYPE_CHECKING:
    from typing_extensions import Unpack

DEFAULT_CASES: dict[Style, int] = {"comparison": 100, "property": 10}


class Owner(Protocol):
    """What a part needs of its assignment."""

    seconds: float
    checks: list[Check]
    rules: list[Rule]
    unapplied: list[str]

    def add(self, check: Check) -> None: ...

    def target(self, name: str) -> Target: ...

    def parameters(self, target: str) -> tuple[str, ...]: ...

    def declare(self, name: str, returns: Returns | None = None) -> None: ...


class Options(TypedDict, total=False):
    cases: int
    seconds: float
    public: bool
    returns: Returns


class BasicPart:
    """The checks that the ready-made ones are built from."""

    def __init__(self, assignment: Owner, question: Question) -> None:
        self._assignment = assignment
        self._question = question

    def matches(
        self,
        target: str,
        recipe: Recipe = no_input,
        *,
        points: float,
        output: str | None = None,
        name: str = "",
        title: str = "",
        rtol: float = RTOL,
        atol: float = ATOL,
        **options: Unpack[Options],
    ) -> None:
        """The function gives what the reference does on the recipe's cases, or the value is it.

        Example:
            part.matches("loss", arrays(X="n d", y="n", w="d"), points=4)
        """
        declared = self._declared(target, options)
        if "." in target:
            raise AssignmentError(f"{target} is a method: use `compares` and make the object")
        if output is not None and output not in declared.returns:
            raise AssignmentError(f"{target} has no output {output!r}")
        self._require_order(target, recipe)
        subject = " and ".join(f"`{each}`" for each in ([output] if output else declared.returns))
        if not name:
            name = output or "values"
            if any(c.id == f"{self._question.id}.{target}.{name}" for c in self._assignment.checks):
                name += f"_on_{getattr(recipe, 'name', '')}"
        title = title or f"The value of {subject}"
        check = self._add("comparison", target, name, title, points, recipe, None, options)
        check.output, check.tolerance = output, _tolerance(rtol, atol)

    def compares(
        self,
        target: str,
        recipe: Recipe = no_input,
        *,
        points: float,
        name: str = "",
        title: str = "",
        rtol: float = RTOL,
        atol: float = ATOL,
        **options: Unpack[Options],
    ) -> Callable[[Body], Body]:
        """Decorate `observe(code, *case)`, which must give the same for student and reference.

        The function's name and docstring are the item's, unless `name` and `title` are given.

        Example:
            @part.compares("direction", arrays(X="n d"), points=4, title="It is right up to sign")
            def projection(code, X):
                return np.outer(code.direction(X), code.direction(X))
        """
        self._assignment.unapplied.append(target)

        def add(body: Body) -> Body:
            self._assignment.unapplied.remove(target)
            heading = _heading(body, name, title)
            observe = body
            if isinstance(body, Driver) and "returns" in options:
                observe = formed(body, options.pop("returns"))
            check = self._add("comparison", target, *heading, points, recipe, observe, options)
            if check.needs_reference:
                raise AssignmentError(f"{heading[0]} is run on the reference already: use `holds`")
            check.tolerance = _tolerance(rtol, atol)
            return body

        return add

    def holds(
        self,
        target: str,
        recipe: Recipe = no_input,
        *,
        points: float,
        name: str = "",
        title: str = "",
        **options: Unpack[Options],
    ) -> Callable[[Body], Body]:
        """Decorate `property(student, *case)`, which fails through `expect` or `require`.

        With a parameter `reference` after the case, it runs only at grading. The function's name
        and docstring are the item's, unless `name` and `title` are given.

        Example:
            @part.holds("softmax", arrays(z="k"), points=1, title="It sums to 1")
            def sums_to_one(student, z):
                expect(vector(student.softmax(z)).sum(), 1.0)
        """
        self._assignment.unapplied.append(target)

        def add(body: Body) -> Body:
            self._assignment.unapplied.remove(target)
            heading = _heading(body, name, title)
            if isinstance(body, Driver):
                raise AssignmentError(
                    f"{heading[0]} is a driver, which runs in the student's process and so cannot "
                    "give a verdict: use `compares`, or call it from a check"
                )
            self._add("property", target, *heading, points, recipe, body, options)
            return body

        return add

    def no_loops(self, target: str, *, points: float) -> None:
        """The function is vectorised: comprehensions and `np.vectorize` count as loops.

        Example:
            part.no_loops("distances", points=1)
        """
        self._rule(Rule("no_loops", (target,)), "Has no loops", points)

    def must_call(self, target: str, helpers: Sequence[str], *, points: float) -> None:
        """The function calls each of these, which are the student's own or a library's.

        Example:
            part.must_call("train", ["loss", "gradient"], points=1)
        """
        require_lists(helpers=helpers)
        title = "Calls " + ", ".join(f"`{helper}`" for helper in helpers)
        self._rule(Rule("must_call", (target,), tuple(helpers)), title, points)

    def prose(self, name: str, title: str, *, points: float) -> None:
        """Left to a person, whose guide is `GUIDES["QUESTION.name"]` in `marking.py`.

        Example:
            part.prose("explanation", "Why the test error rises", points=4)
        """
        question = self._question.id
        self._assignment.add(
            Check(
                id=f"{question}.{name}",
                question=question,
                target="",
                title=title,
                style="prose",
                kind="prose",
                points=points,
            )
        )

    def _declared(self, target: str, options: Options) -> Target:
        if "returns" in options:
            self._assignment.declare(target, options["returns"])
        return self._assignment.target(target)

    def _require_order(self, target: str, recipe: Recipe) -> None:
        """Arguments go by position, so the right names in the wrong order would be a trap."""
        if isinstance(recipe, ShapeRecipe):
            names = tuple(recipe.shapes)
            wanted = self._assignment.parameters(target)[: len(names)]
            if names != wanted and set(names) == set(wanted):
                raise AssignmentError(f"give `arrays` the order of {target}: {', '.join(wanted)}")

    def _rule(self, rule: Rule, title: str, points: float) -> None:
        self._assignment.rules.append(rule)
        self._add("rule", rule.targets[0], rule.kind, title, points, no_input, None, {}).rule = rule

    def _add(
        self,
        style: Style,
        target: str,
        name: str,
        title: str,
        points: float,
        recipe: Recipe,
        body: Body | None,
        options: Options,
    ) -> Check:
        declared = self._declared(target, options)
        if not isinstance(recipe, Recipe):
            raise AssignmentError(f"{recipe!r} is not a recipe: decorate it with `@recipe(...)`")
        if unknown := set(options) - set(Options.__annotations__):
            raise AssignmentError(f"a check has no option {min(unknown)!r}")
        needs_reference = body is not None and "reference" in inspect.signature(body).parameters
        check = Check(
            id=f"{self._question.id}.{target}.{name}",
            question=self._question.id,
            target=target,
            title=title,
            style=style,
            kind=declared.kind,
            points=points,
            recipe=recipe,
            cases=options.get("cases", DEFAULT_CASES[style]) if recipe.is_random else 1,
            body=body,
            seconds=options.get("seconds", self._assignment.seconds),
            is_of_value=declared.is_value,
            needs_reference=needs_reference,
            is_private=not options.get("public", True),
        )
        check.public = not (check.is_hidden or needs_reference)
        self._assignment.add(check)
        return check


def require_lists(**options: Sequence[str]) -> None:
    """A string would pass for a list of its letters."""
    for option, names in options.items():
        if isinstance(names, str):
            raise AssignmentError(f"`{option}` takes a list, as in `[{names!r}]`")


def require_amounts(**options: object) -> None:
    """NaN would pass every other test of a number, and spread to the mark."""
    for option, amount in options.items():
        if not (isinstance(amount, Real) and math.isfinite(amount) and not amount < 0):
            raise AssignmentError(f"`{option}` should be a number, 0 or more, not {amount!r}")


def _tolerance(rtol: float, atol: float) -> Tolerance:
    require_amounts(rtol=rtol, atol=atol)
    return Tolerance(rtol, atol)


def _heading(body: Body, name: str, title: str) -> tuple[str, str]:
    """The item's name and title, which are the function's own unless the author gives them."""
    if not callable(body):
        raise AssignmentError(f"a check should be a function, not {body!r}")
    name = name or getattr(body, "__name__", "<lambda>")
    if name == "<lambda>":
        raise AssignmentError("a check that is not a `def` needs `name=` and `title=`")
    docstring = body.__doc__ if hasattr(body, "__name__") else ""  # a `partial` has its class's
    if not (title or docstring):
        raise AssignmentError(f"the check {name} needs a docstring, which is its title")
    summary = " ".join((docstring or "").strip().split("\n\n")[0].split()).removesuffix(".")
    return name, title or summary
