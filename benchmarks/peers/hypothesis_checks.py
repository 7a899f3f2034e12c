"""pytest, Hypothesis and pytest-timeout, on 510 cases."""

import cases
import logistic_regression
import pytest
from hypothesis import given, settings, strategies


@pytest.mark.timeout(60)
@pytest.mark.parametrize("name", cases.NAMES)
def test_function(name):
    examples = 10 if name == "LR_GradientAscent" else 100

    @settings(max_examples=examples, deadline=None, database=None, derandomize=True)
    @given(strategies.integers(0, 2**32))
    def agrees(seed):
        cases.check_case(name, getattr(logistic_regression, name), seed)

    agrees()
