"""Synthetic results for the tests of the report."""

import io

from matplotlib.figure import Figure

from grader.result import (
    Adjustment,
    Advice,
    Evidence,
    Frame,
    Item,
    Listing,
    Picture,
    Question,
    Regions,
    Result,
    Shown,
)

DIAGNOSIS = "Your gradient is the `mean` over the examples. The handout asks for their sum."
GRADIENT = (
    'def gradient(X, y, w):\n    """Slope of the loss."""\n\n    p = 1 / (1 + np.exp(-X @ w))\n'
)
GRADIENT += "    return X.T @ (y - p) / len(y)  # average\n"
PREDICT = "def predict(X, w):\n    scores = X @ w\n    return scores > 0\n"


def item(question="1", target="f", status="passed", **fields):
    defaults = {
        "id": f"{question}/{target}/{fields.get('title')}",
        "title": "Gives the right values",
        "kind": "code",
        "score": 2 if status == "passed" else 0,
        "max_score": 2,
    }
    return Item(question=question, target=target, status=status, **defaults | fields)


def result(*items, **fields):
    ids = dict.fromkeys(one.question for one in items)
    defaults = {
        "assignment": "demo-hw1",
        "title": "Logistic regression",
        "submission": "student-017.zip",
        "questions": [Question(id, f"Part {id}") for id in ids],
    }
    return Result(items=list(items), **defaults | fields).tally()


def png():
    figure, file = Figure(figsize=(5, 3.5)), io.BytesIO()
    figure.subplots().plot([9, 4, 2, 1.5, 1.3])
    figure.savefig(file, format="png")
    return file.getvalue()


def regions(size=60):
    def grid(tilt):
        cells = [k / size for k in range(size)]
        return [[2 if y > 0.75 else int(x > 0.5 + tilt * y * y) for x in cells] for y in cells]

    points = [(1, 1, 0), (3, 2, 0), (8, 1, 1), (7, 2.5, 1), (5, 4.5, 2)]
    names = ["Dwarf", "Giant", "Supergiant"]
    labels = ("magnitude", "temperature")
    return Regions("Shared covariance", (0, 10, 0, 5), labels, names, grid(0.5), grid(-0.2), points)


def mixed():
    """A result with one of everything."""
    wrong = Evidence(
        inputs=[
            Shown("X", shape="(3, 2)", rows=[["1", "-2"], ["0.5", "3"], ["2", "1"]]),
            Shown("y", shape="(3,)", rows=[["1", "0", "1"]]),
            Shown("eta", "0.1"),
        ],
        actual=Shown("grad", shape="(2, 1)", rows=[["0"], ["-0.4127"]], marked=[(1, 0)]),
        expected=Shown("grad", shape="(2, 1)", rows=[["0"], ["-1.238"]], marked=[(1, 0)]),
        tolerance="1e-06 relative",
        printed="step 1\nstep 2\n",
        snippet="import numpy as np\nX = np.array([[1, -2], [0.5, 3]])\nprint(gradient(X, y, w))\n",
    )
    line = Frame("hw.py", 21, "scores = X @ w", "predict", shapes={"X": "(3, 2)", "w": "(3, 1)"})
    failure = {"diagnosis": DIAGNOSIS, "evidence": wrong, "message": "Entry `[1]` is off."}
    return result(
        item("1", "loss"),
        item("2", "gradient", "failed", **failure),
        item("2", "gradient", "failed", title="Handles one feature", **failure),
        item("2", "gradient", "partial", title="Matches the loss", score=1, diagnosis=DIAGNOSIS),
        item("2", "gradient", title="Has the right shape"),
        item("3", "train", caused_by=["gradient"]),
        item(
            "4",
            "predict",
            "crashed",
            message="ValueError: 3 is not 2",
            evidence=Evidence(frames=[line]),
        ),
        item("4", "errors", "failed", message="Got 4, not 1.", caused_by=["predict"]),
        item("5", "plot", figures=[Picture("The loss", png()), regions()]),
        item("6", "", "pending", title="Explain the curve", kind="prose", max_score=5),
        item("6", "", title="Compare the models", kind="prose", comment="Well argued."),
        item("7", "bonus"),
        item("8", "other", "missing", message="`other` is not defined."),
        questions=[
            *(Question(str(k), f"Part {k}") for k in range(1, 7)),
            Question("7", "The boundary", extra_credit=True),
            Question("8", "K-means", option="b"),
        ],
        chosen="a",
        fix_first=["gradient", "predict"],
        listings={
            "gradient": Listing(Frame("hw.py", 8), GRADIENT),
            "predict": Listing(Frame("hw.py", 20), PREDICT),
        },
        notes=["`HW.py` was read as `hw.py`."],
        advice=[Advice("loss", "It overflows at large logits.")],
        adjustments=[Adjustment("One day late", -1.5)],
        isolation=["landlock", "seccomp"],
    )
