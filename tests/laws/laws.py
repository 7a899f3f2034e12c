"""The laws of marking in docs/marking.md. Each takes a world and a source of random choices."""

from contextlib import suppress
from itertools import combinations
from threading import Lock

import numpy as np

from grader.authoring.examiner import NONSENSE, Examiner
from grader.judge.running.substitutes import Subject
from grader.rubric.edits import Misfit
from grader.rubric.recipes import Case
from tests.support.grading import items, lost

ERRORS = ["undefined_name", "1 / 0", "raise SystemExit", "import os; os._exit(3)"]
PLAIN = [
    {1, "a", (2, 3)},
    frozenset([0.5]),
    2**70 + 1,
    1 + 2j,
    {"a": (None, True), 3: [float("inf")]},
    np.arange(4, dtype=np.uint8).reshape(1, 2, 2),
    np.array([["é", "ab"]]),
    np.float32([0.1]),
    np.ma.array([1.0], mask=True),
    np.array(["2020"], "datetime64"),
    len,
    range(3),
    b"x",
]
FOREIGN = [(each for each in "ab"), Lock()]


def some(rng, options, count):
    options = list(options)
    return rng.sample(options, min(count, len(options)))


def the_solution_earns_everything(world, rng, count):
    result = world.grade(world.files())
    assert not lost(result)
    # A check that it cannot pass is the author's error.
    for item in result.items:
        assert item.status == ("grader_error" if "impossible" in item.id else "passed"), item


def a_second_mistake_never_raises_a_mark(world, rng, count):
    mistakes = [m for m in world.assignment.mistakes if set(m.targets) <= set(world.functions)]
    pairs = [*combinations(world.slips, 2), *((s, m) for s in world.slips for m in mistakes)]
    for first, second in some(rng, pairs, count):
        if set(first.targets).isdisjoint(second.targets):
            with suppress(Misfit):
                both = world.grade(world.files(first, second)).score
                alone = [world.grade(world.files(edit)).score for edit in (first, second)]
                assert both <= min(alone), (first.id, second.id)


def an_error_is_never_a_pass(world, rng, count):
    for target in some(rng, world.functions, count):
        result = world.grade(world.starting_with(target, rng.choice(ERRORS)))
        assert not any(item.score for item in items(result, target)), target
    if "spreads" in world.functions:  # its property catches the errors of one call
        result = world.grade(world.starting_with("spreads", "len(X) > 1 or undefined_name"))
        assert lost(result) == {"spreads"}


def one_mistake_costs_once(world, rng, count):
    mistakes = [m for m in world.assignment.mistakes if set(m.targets) <= set(world.functions)]
    for edit in some(rng, world.slips + mistakes, count):
        result = world.grade(world.files(edit))
        assert len(lost(result)) == 1, (edit.id, lost(result))
        assert not result.pending or edit.targets[0] == "Model.fit", edit.id


def nonsense_earns_nothing(world, rng, count):
    examiner = Examiner(world.judge, world.only)
    usual = world.judge.runner.limit
    try:
        for decorator in some(rng, NONSENSE.values(), count // 2):
            assert examiner.nonsense(decorator) == []
    finally:
        world.judge.runner.limit, world.judge.runner.pictures = usual, True


def a_value_arrives_as_it_is(world, rng, count):
    """Or else the author gets an error."""
    runner = world.judge.runner
    check = next(c for c in world.assignment.checks if c.target in world.functions)
    name = check.target.partition(".")[0]
    echo = f"def {name}(value):\n    raise ValueError(repr([type(value), value]))"
    if "." in check.target:
        echo = f"class {name}:\n  def __init__(self, value):\n   " + echo.split("\n")[1]
    program = Subject.submission({world.assignment.targets[check.target].file: echo.encode()})

    def send(code, value):
        return getattr(code, name)(value)

    try:
        for value in some(rng, PLAIN, count) + some(rng, FOREIGN, count):
            table = runner.run(program, check.probe([Case({}, (value,), 0)], body=send))
            problem = table.outcomes[0].problem
            if any(value is each for each in FOREIGN):
                assert problem.deferred and "cannot be sent" in problem.message
            elif isinstance(value, set):  # its order is free
                assert problem.message.startswith("ValueError: [<class 'set'>, {")
            else:
                assert problem.message == f"ValueError: {[type(value), value]!r}"
    finally:
        runner.release()


def what_we_lack_is_pending(world, rng, count):
    for target in some(rng, world.functions, count):
        result = world.grade(world.starting_with(target, "import a_library_that_we_lack"))
        assert not lost(result)
        assert {item.status for item in items(result, target)} == {"pending"}
        assert "a_library_that_we_lack" in items(result, target)[0].message


def the_report_is_true(world, rng, count):
    mistakes = [m for m in world.assignment.mistakes if set(m.targets) <= set(world.functions)]
    listed = {mistake.name for mistake in mistakes}
    for edit in some(rng, world.slips + mistakes, count):
        result = world.grade(world.files(edit))
        assert result.score == round(sum(item.score for item in result.items), 4)
        for item in result.items:
            # A mutant may happen to be a known mistake, which a generated slip never is.
            if item.mistake in listed and (edit in mistakes or not world.only):
                assert item.mistake == edit.name, (edit.id, item)
            for cause in item.caused_by:  # what it blames is wrong, or rests on what is
                assert any(each.lost or each.caused_by for each in items(result, cause)), item
            if item.evidence and item.evidence.expected:
                assert item.evidence.actual != item.evidence.expected, item


LAWS = [
    the_solution_earns_everything,
    a_second_mistake_never_raises_a_mark,
    an_error_is_never_a_pass,
    one_mistake_costs_once,
    nonsense_earns_nothing,
    a_value_arrives_as_it_is,
    what_we_lack_is_pending,
    the_report_is_true,
]
