"""A helper's mistake, where it reaches a check by way of an object or of the true result."""

from tests.support.courses import grade_work, write_course

SOLUTION = """
    def centre(x):
        return x - x.mean()

    def spread(x):
        return (centre(x) ** 2).sum()

    class Model:
        def fit(self, x):
            self.centred = centre(x)

        def predict(self):
            return 2 * self.centred
"""
RUBRIC = """
    code.function("centre", {"x": vector})
    code.function("spread", {"s": scalar}, uses=["centre"])
    code.function("Model.fit", uses=["centre"])
    code.function("Model.predict", {"y": vector})

    @recipe()
    def numbers(rng):
        return rng.normal(size=4) + 1

    part = hw.question("1", "Q")
    part.matches("centre", numbers, points=1, cases=10)

    @part.holds("spread", numbers, points=1)
    def is_true(student, x, reference):
        "It is the true spread."
        require(np.isclose(student.spread(x), reference.spread(x)), "It is not.")

    @part.compares("Model.predict", numbers, points=1, cases=10)
    def predictions(code, x):
        "The predictions."
        model = code.Model()
        model.fit(x)
        return model.predict()
"""


def statuses(folder, *changes):
    work = SOLUTION
    for old, new in changes:
        work = work.replace(old, new)
    return [item.status for item in grade_work(write_course(folder, SOLUTION, RUBRIC), work).items]


def test_right_callers_lose_nothing(tmp_path):
    assert statuses(tmp_path, ("x.mean()", "x.max()")) == ["failed", "passed", "passed"]


def test_callers_with_their_own_faults_do(tmp_path):
    changes = ("x.mean()", "x.max()"), (".sum()", ""), ("2 * self", "3 * self")
    assert statuses(tmp_path, *changes) == ["failed"] * 3
