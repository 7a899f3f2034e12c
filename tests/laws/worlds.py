"""Assignments to try the laws of marking on: small generated ones, and the five homeworks."""

import ast
import atexit
import random
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from grader.authoring.mutants import mutants
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.rubric.course import Course
from grader.rubric.edits import Edit, edited
from grader.rubric.fragments import named
from tests.support import grading
from tests.support.courses import write_course

CURVES = ["np.tanh", "np.sin", "np.arctan"]


@dataclass
class World:
    judge: Judge
    functions: list[str]  # the targets to break
    slips: list[Edit]  # mistakes that no list names, of which no two cancel
    only: list[str]

    @property
    def assignment(self):
        return self.judge.assignment

    def files(self, *edits):
        return edited(self.assignment.solution, edits)

    def grade(self, files):
        return self.judge.grade(Submission("test", files), self.only)

    def starting_with(self, target, statement):
        """The solution, with this statement at the top of one function."""
        name = self.assignment.targets[target].file
        tree = ast.parse(self.assignment.solution[name])
        dict(named(tree))[target].body[:0] = ast.parse(statement).body
        return {**self.assignment.solution, name: ast.unparse(tree).encode()}


def pipeline(rng):
    """Functions on a private helper and on each other, with rules and a number from one's run."""
    curve, scale = rng.choice(CURVES), rng.randint(2, 9)
    solution = f"""
        import numpy as np

        def _centred(X):
            return X - X.mean(axis=0)

        def scores(X, w):
            return {curve}(_centred(X) @ w)

        def spreads(X, w):
            return _centred(X) ** 2 @ w

        def total(X, w):
            return {scale} * scores(X, w)[0] + w.sum()

        AT_EYE = total(np.eye(3), np.arange(3.0))
    """
    rubric = f"""
        code.function("scores", {{"scores": vector}})
        code.function("spreads", {{"spreads": vector}})
        code.function("total", {{"total": scalar}}, uses=["scores"])
        code.value("AT_EYE", scalar)

        @recipe(n=range(3, 9), d=range(2, 5))
        def data(rng, n, d):
            return rng.normal(size=(n, d)), rng.normal(size=d)

        part = hw.question("1", "Q")
        part.matches("scores", data, points={rng.randint(1, 2)}, cases=12)
        part.matches("spreads", data, points={rng.randint(1, 6)}, cases=12)
        part.matches("total", data, points={rng.randint(4, 6)}, cases=12)
        part.no_loops("spreads", points=0.5)
        part.must_call("total", ["scores"], points=0.5)

        @part.holds("spreads", data, points=0.5, cases=2)
        def has_a_row_each(student, X, w):
            "It has an entry for each row, if it takes a single row at all."
            require(len(student.spreads(X, w)) == len(X), "It does not.")
            try:
                student.spreads(X[:1], w)
            except Failure:
                pass

        @part.holds("AT_EYE", points=1)
        def is_own(student):
            "It is what your code gives."
            expect(student.AT_EYE, student.total(np.eye(3), np.arange(3.0)))
    """
    slips = {
        "_centred": [{"X.mean(axis=0)": "X.max(axis=0)"}],
        "scores": [{f"{curve}(_centred(X) @ w)": f"abs({curve}(_centred(X) @ w))"}],
        "spreads": [{"** 2 @": "** 3 @"}],
        "total": [{"scores(X, w)[0]": "abs(scores(X, w))[0]"}, {"w.sum()": "w.prod()"}],
    }
    mistakes = """
        from grader import Mistake
        MISTAKES = [
            Mistake(["scores", "spreads"], "all", change={"mean(axis=0)": "mean()"}, hint="Axis."),
            Mistake("total", "mean", change={"w.sum()": "w.mean()"}, hint="Sum.", credit=0.5),
        ]
    """
    return solution, rubric, slips, mistakes


def model(rng):
    """A class whose methods share what `fit` has stored."""
    solution = f"""
        import numpy as np

        class Model:
            def fit(self, X):
                self.centre = X.mean(axis=0)

            def predict(self, X):
                return {rng.choice(CURVES)}(X @ self.centre)

            def loss(self, X):
                return np.sum((X - self.centre) ** 2)
    """
    rubric = f"""
        code.function("Model.fit")
        code.function("Model.predict", {{"y": vector}})
        code.function("Model.loss", {{"loss": scalar}})

        @recipe(n=range(3, 9))
        def data(rng, n):
            return rng.normal(size=(n, 2)), rng.normal(size=(4, 2))

        def use(code, method, X, queries):
            model = code.Model()
            model.fit(X)
            return getattr(model, method)(queries)

        part = hw.question("1", "Q")
        for method, points in (("predict", {rng.randint(1, 6)}), ("loss", {rng.randint(1, 6)})):

            @part.compares(f"Model.{{method}}", data, points=points, cases=6)
            def values(code, *data, method=method):
                "It is right."
                return use(code, method, *data)

        @part.holds("Model.loss", data, points=0.5, cases=2)
        def is_positive(student, *data):
            "It is positive."
            require(use(student, "loss", *data) > 0, "It is not.")
    """
    slips = {
        "Model.fit": [{"X.mean(axis=0)": "np.median(X, axis=0)"}],
        "Model.predict": [{"X @ self.centre": "X**2 @ self.centre"}],
        "Model.loss": [{"** 2)": "** 4)"}],
    }
    mistakes = """
        from grader import Mistake
        METHODS = ["Model.predict", "Model.loss"]
        MISTAKES = [Mistake(METHODS, "sum", change={"X.mean(": "X.sum("}, hint="Mean.")]
    """
    return solution, rubric, slips, mistakes


def records(rng):
    """Dicts, sets, strings, large integers and missing values."""
    limit = rng.randint(20, 60)
    solution = f"""
        import numpy as np

        def large(counts):
            return {{n for n in counts if n > {limit}}}

        def labelled(counts):
            return {{n: f"Class {{n % 3}}" for n in large(counts)}}

        def product(counts):
            return 10**9 + sum(counts)

        def logs(counts):
            return np.log(np.array(counts) - {limit}.0)
    """
    rubric = f"""
        code.function("large", {{"large": anything}})
        code.function("labelled", {{"labels": mapping}}, uses=["large"])
        code.function("product", {{"product": scalar}})
        code.function("logs", {{"logs": vector}})

        @recipe(n=range(6, 12))
        def counts(rng, n):
            return (rng.integers(100, size=n).tolist(),)

        part = hw.question("1", "Q")
        for name in hw.targets:
            part.matches(name, counts, points={rng.randint(1, 6)}, cases=12)
    """
    slips = {
        "large": [{f"n > {limit}": f"n > {limit - 15}"}],
        "labelled": [{"Class {": "class {"}],
        "product": [{"10**9 +": "10**9 + 1 +"}],
        "logs": [{"np.log(np.array": "np.nan_to_num(np.log(np.array", ".0)\n": ".0))\n"}],
    }
    return solution, rubric, slips, ""


KINDS = {"pipeline": pipeline, "model": model, "records": records}


def generated(kind, seed, more_rubric=""):
    solution, rubric, slips, mistakes = KINDS[kind](random.Random(seed))
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    course = write_course(folder, solution, rubric + more_rubric, mistakes=mistakes)
    assignment = course.assignment("tiny")
    functions = [check.target for check in assignment.checks if check.style == "comparison"]
    edits = [Edit(name, str(change), change) for name, each in slips.items() for change in each]
    return World(Judge(assignment, grading.sandbox()), functions, edits, [])


@cache
def homework(id):
    """Its quick functions, which are those that it compares on many cases."""
    judge = grading.judge(id)
    checks = (c for c in judge.assignment.checks if c.style == "comparison" and c.cases >= 50)
    functions = list(dict.fromkeys(c.target for c in checks if c.kind == "code"))
    own = [mutant for mutant in mutants(judge.assignment) if mutant.definition in functions]
    # One for each function, since two in one function may cancel.
    slips = {m.definition: Edit(m.definition, m.id, m.change) for m in own if " + " in m.id}
    return World(judge, functions, list(slips.values()), functions)


HOMEWORKS = Course().ids()
