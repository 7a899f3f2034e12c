"""A bare gradescope-utils runner: no isolation, time limit or report. Takes a student's folder."""

import sys
import unittest

import cases
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

sys.path.insert(0, sys.argv[1])


def test_of(name):
    @weight(5)
    def test(self):
        cases.check(name, getattr(__import__("logistic_regression"), name))

    return test


Tests = type("Tests", (unittest.TestCase,), {f"test_{n}": test_of(n) for n in cases.NAMES})

with open(f"{sys.argv[1]}/results.json", "w") as results:
    JSONTestRunner(stream=results).run(unittest.defaultTestLoader.loadTestsFromTestCase(Tests))
