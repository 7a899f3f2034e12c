"""`estimator`, on right work in many styles and on wrong work."""

from contextlib import closing

import pytest

from grader.errors import AssignmentError
from grader.intake.submission import Submission
from grader.judge import Judge
from tests.support.courses import write_course
from tests.support.grading import sandbox

SOLUTION = """
import numpy as np
import pandas as pd
from sklearn import linear_model
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

class Ridge:
    def __init__(self, alpha):
        self.alpha, self.gram = alpha, 0

    def fit(self, X, y):
        self.gram = X.T @ X
        self.w = np.linalg.solve(self.gram + self.alpha * np.eye(X.shape[1]), X.T @ y)
        return self

    def predict(self, X):
        return X @ self.w

class Scaler:
    def fit(self, X):
        self.mean, self.std = X.mean(axis=0), X.std(axis=0)
        return self

    def transform(self, X):
        return (X - self.mean) / self.std

def classifier(X, y, C):
    model = make_pipeline(StandardScaler(), linear_model.LogisticRegression(C=C, tol=1e-9))
    return model.fit(X, y)

class Commonest:
    def fit(self, table, labels):
        self.best = labels.groupby(table["city"]).max()

    def predict(self, table):
        return table["city"].map(self.best)
"""
RUBRIC = """
import pandas as pd
part = hw.question("1", "All")
rows = arrays(alpha=[2, 0.5], X="n d", y="n", fresh="m d", n=[8, 11])
part.estimator("Ridge", rows, built_from=1, points=1, cases=4)
part.estimator("Scaler", arrays(X="n d", fresh="m d", n=[8, 11]), points=1, cases=4)
labelled = arrays(X="n d", y="n: below 3", fresh="m d", n=[12, 15])
part.estimator("classifier.predict_proba", labelled, settings={"C": 2}, points=1, cases=3)
@recipe()
def cities(rng):
    table = pd.DataFrame({"city": list("abcabc")}, index=rng.permutation(6))
    labels = pd.Series(rng.choice(list("uvwxyz"), 6), table.index)
    return table, labels, pd.DataFrame({"city": list("cab")}, index=[9, 7, 8])
part.estimator("Commonest", cities, points=1, cases=4)
"""
SOLVE = "np.linalg.solve(self.gram + self.alpha * np.eye(X.shape[1]), X.T @ y)"
PREDICT, SCALE = "return X @ self.w", "return (X - self.mean) / self.std"
MAP = 'table["city"].map(self.best)'


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"), SOLUTION, RUBRIC)

    def item(target, old, new):
        assert SOLUTION.count(old) == 1
        work = Submission("test", {"work.py": SOLUTION.replace(old, new).encode()})
        [found] = judge.grade(work, [target]).items
        return found

    with closing(Judge(course.assignment("tiny"), sandbox())) as judge:
        yield item


@pytest.mark.parametrize(
    ("target", "old", "new"),
    [
        ("Ridge", SOLVE, "linear_model.Ridge(self.alpha, fit_intercept=False).fit(X, y).coef_"),
        ("Ridge", PREDICT, "return list(X @ self.w)"),
        ("Ridge", PREDICT, "return X @ self.w[:, None]"),
        ("Ridge", PREDICT, "return np.squeeze(X @ self.w)"),
        ("Ridge", PREDICT, "return pd.Series(X @ self.w)"),
        ("Ridge", PREDICT, "return pd.DataFrame({'y': X @ self.w})"),
        ("Scaler", SCALE, "return np.squeeze((X - self.mean) / self.std)"),
        ("Scaler", SCALE, "return pd.DataFrame((X - self.mean) / self.std)"),
        ("Scaler", SCALE, "X -= self.mean; X /= self.std; return X"),
        ("classifier", "StandardScaler(),", "make_pipeline('passthrough', StandardScaler()),"),
        ("Commonest", MAP, "[self.best[city] for city in table.city]"),
        ("Commonest", MAP, "self.best[table.city].to_numpy()"),
    ],
)
def test_right_work_passes_in_any_style(grade, target, old, new):
    item = grade(target, old, new)
    assert (item.status, item.score) == ("passed", 1), item.message


@pytest.mark.parametrize(
    ("target", "old", "new", "said"),
    [
        ("Ridge", "self.alpha * ", "2 * ", "`predictions`"),
        ("Ridge", "self.gram = X.T", "self.gram += X.T", "an earlier fit"),
        ("Ridge", PREDICT, "return np.sort(X @ self.w)", "another order"),
        ("Ridge", PREDICT, "return (X @ self.w)[1:]", "an entry for each"),
        ("Ridge", PREDICT, "X @ self.w", "None"),
        ("Scaler", SCALE, "return (X - X.mean(axis=0)) / self.std", "comes alone"),
        ("Scaler", "X.std(axis=0)", "X.var(axis=0)", "transform"),
        ("classifier", "StandardScaler(), ", "", "predict_proba"),
        ("classifier", "return model.fit(X, y)", "return model", "NotFittedError"),
        ("classifier", "return model.fit(X, y)", "model.fit(X, y)", "should return a model"),
        ("Commonest", ".max()", ".min()", "`predictions"),
    ],
)
def test_wrong_work_fails_and_is_told_why(grade, target, old, new, said):
    item = grade(target, old, new)
    assert item.status in ("failed", "error"), item.message
    assert item.score == 0
    assert said in item.message


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ('"Ridge", rows, built_from=-1', "`built_from` is the number"),
        ('"Ridge", rows, settings=[1]', "`settings` is a dict"),
        ('"Ridge.transform", rows', "nor such a class with `transform`"),
    ],
)
def test_an_author_is_told_of_a_wrong_option(tmp_path, call, complaint):
    rubric = f'rows = arrays(X="n d")\nhw.question("1", "All").estimator({call}, points=1)'
    with pytest.raises(AssignmentError, match=complaint):
        write_course(tmp_path, SOLUTION, rubric).assignment("tiny")
