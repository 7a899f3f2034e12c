"""Numbers that are reported from a run with a random start."""

import numpy as np
import pytest

from grader import Failure, expect_reported


def check(reported, reruns):
    expect_reported(reported, float, [1.0], iter(reruns).__next__, "No.", name="loss")


def test_a_first_rerun_that_repeats_the_run_does_not_prove_the_start_fixed():
    check(1.3, [1.0, 1.2, 1.4, 1.1, 1.3, 1.5])
    with pytest.raises(Failure):
        check(1.3, np.ones(6))
