"""Each law holds on generated assignments and on the homeworks, and fails without its rule."""

import random
from contextlib import closing

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from grader.judge.explaining.diagnosis import Diagnoses
from grader.judge.marking import rules
from grader.values.packing import Packer
from tests.laws import laws
from tests.laws.worlds import HOMEWORKS, KINDS, generated, homework

every_law = pytest.mark.parametrize("law", laws.LAWS, ids=lambda law: law.__name__)
ALL = 99

IMPOSSIBLE = """
        @part.holds(hw.checks[0].target, points=1)
        def impossible(student):
            "Nothing passes this."
            require(False, "It fails.")
"""


def try_on_generated(law, kind, seed, count):
    world = generated(kind, seed, IMPOSSIBLE * (law is laws.the_solution_earns_everything))
    with closing(world.judge):
        law(world, random.Random(seed), count)


@every_law
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=3, phases=[Phase.generate])
@given(seed=st.integers(0, 2**32))
def test_it_holds_on_generated_assignments(law, kind, seed):
    try_on_generated(law, kind, seed, 4)


@every_law
@pytest.mark.parametrize("id", HOMEWORKS)
def test_it_holds_on_the_homeworks(law, id):
    law(homework(id), random.Random(id), 2)


def without(rule):
    return rules, "RULES", [each for each in rules.RULES if each is not rule]


def converting(packer, bounded=True, exact=False, keep=None, start=Packer.__init__):
    start(packer, bounded, keep=keep)


def guessing(diagnoses, mistake, trial, peers):
    return (mistake,)


@pytest.mark.parametrize(
    ("law", "removal"),
    [
        (laws.the_solution_earns_everything, without(rules.our_fault_waits)),
        (laws.a_second_mistake_never_raises_a_mark, without(rules.doubtful_excuse_waits)),
        (laws.an_error_is_never_a_pass, without(rules.failure_earns_nothing)),
        (laws.an_error_is_never_a_pass, ("grader.judge.running.observe.swallowed_fault", print)),
        (laws.one_mistake_costs_once, without(rules.shared_mistake_costs_once)),
        (laws.one_mistake_costs_once, without(rules.helpers_mistake_costs_once)),
        (laws.nonsense_earns_nothing, without(rules.only_an_attempt_earns)),
        (laws.a_value_arrives_as_it_is, (Packer, "__init__", converting)),
        (laws.what_we_lack_is_pending, without(rules.our_lack_waits)),
        (laws.the_report_is_true, (Diagnoses, "_fit", guessing)),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_it_fails_without_its_rule(law, removal, monkeypatch):
    try_on_generated(law, "pipeline", 0, ALL)
    monkeypatch.setattr(*removal)
    with pytest.raises(AssertionError):
        try_on_generated(law, "pipeline", 0, ALL)
