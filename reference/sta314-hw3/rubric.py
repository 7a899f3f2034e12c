"""Toronto STA314, homework 3: logistic regression, or K-means."""

from functools import cache

import numpy as np

from grader import Assignment, Late, column, require, scalar, sequence, stock, vector
from grader.stock import binary

hw = Assignment(
    "Logistic regression and K-means",
    given=["utils.py"],
    late=Late(days=3, per_day=0.1),
    write_up=True,
)

hw.declare("logistic_predict", {"y": column})
hw.declare("evaluate", {"ce": scalar, "frac_correct": scalar})
hw.declare("logistic", {"f": scalar, "df": column, "y": column})
hw.declare("run_logistic_regression", "result", in_write_up=True)

LAMBDAS = [0.0, 0.001, 0.01, 0.1, 1.0]


def settings(learning_rate, lam, steps):
    return {"learning_rate": learning_rate, "weight_regularization": lam, "num_iterations": steps}


@cache
def digits(name):
    """The inputs and targets of "train", "train_small", "valid" or "test"."""
    name, per_digit = ("train", 2) if name == "train_small" else (name, None)
    with np.load(hw.data("digits.npz")) as file:
        twos, threes = (file[f"{name}{digit}"].T[:per_digit] for digit in (2, 3))
    return np.vstack([twos, threes]), np.repeat([[0.0], [1.0]], [len(twos), len(threes)], axis=0)


def own_scores(student, weights, inputs, targets):
    return student.evaluate(targets, student.logistic_predict(weights, inputs))


# Question 1

examples = binary.examples(d=256)
problem = binary.problems(settings(0.2, [0.5, 0.0, 0.1, 0.3, 2.0], 7), n=600, d=256)
small_problem = binary.problems(settings(0.2, [0.5, 0.3, 2.0], 7))

part = hw.question("1a", "The model, its loss and its gradient", option="1")
part.matches("logistic_predict", examples, points=0.3)
part.no_loops("logistic_predict", points=0.1)
stock.is_row_by_row(part, "logistic_predict", examples, rows="data", points=0.1, cases=5)
hw.advise_on_overflow("logistic_predict", binary.huge_logits)

part.matches("evaluate", binary.predictions, output="ce", points=0.2, rtol=1e-3)
part.matches("evaluate", binary.predictions, output="frac_correct", points=0.15)
part.no_loops("evaluate", points=0.1)
binary.treats_examples_alike(part, "evaluate", points=0.05)

part.matches("logistic", problem, output="f", points=0.3, rtol=1e-3)
part.matches("logistic", problem, output="df", points=0.4, rtol=1e-3, atol=1e-4)
part.matches("logistic", problem, output="y", points=0.1)
part.no_loops("logistic", points=0.1)
part.gradient(
    "logistic",
    small_problem,
    wrt="weights",
    output="df",
    points=0.1,
    cases=5,
    name="agrees_with_loss",
)

# The course's own starter takes no arguments and returns nothing. Our stub asks for more.
loop = stock.TrainingLoop(
    "run_logistic_regression",
    objective="logistic",
    data=digits,
    scores=own_scores,
    optional="hyperparameters",
    switches={"small": "train_small"},
    returns=["weights", "training_loss", "validation_loss"],
    penalty="weight_regularization",
)

part = hw.question("1b", "Training by gradient descent", option="1")
loop.steps_downhill(part, points=0.75)
loop.uses_training_set(part, points=0.5)
loop.lowers_loss(part, points=0.5)
loop.follows_arguments(part, settings(0.03, 0.1, 10), points=0.25)
loop.are_own_settings(part, "CHOSEN_SETTINGS", points=0.1)
loop.are_own_results(part, "FINAL_RESULTS", points=0.4)

part = hw.question("1c", "The training curves", option="1")
curves = stock.LossCurves(loop, "draw_training_curves", min_points=len(LAMBDAS) + 1)
curves.is_drawn(part, points=0.5)
curves.is_labelled(part, points=0.25)
part.prose("repeats", "Whether the results change between runs, and how to choose", points=0.25)

part = hw.question("1d", "The effect of lambda", option="1")
sweep = stock.Sweep(loop, "draw_lambda_sweep", "weight_regularization", LAMBDAS, label="lambda")
sweep.is_drawn(part, "train", points=0.4, name="sweeps_on_train")
sweep.is_drawn(part, "train_small", points=0.4, name="sweeps_on_train_small")
sweep.is_labelled(part, points=0.2, name="are_labelled")

part = hw.question("1e", "The best lambda", option="1")
sweep.is_best(part, "BEST_ON_TRAIN", "train", points=0.25, name="is_best_on_train")
sweep.is_best(
    part, "BEST_ON_TRAIN_SMALL", "train_small", points=0.25, name="is_best_on_train_small"
)
part.prose("explanation", "How the two cross-entropies change with lambda, and why", points=0.5)


# Question 2


def is_cluster(value):
    """A pair whose second entry, the mean, is a row of numbers."""
    match value:
        case [_, list() | tuple() | np.ndarray() as mean]:
            return np.iterable(mean) and all(map(np.isscalar, mean))
    return False


def configurations(value, name):
    """The clusterings as text and the means as rows, in one order, and each clustering once."""
    found, entries = {}, sequence(value, name)
    for configuration in [entries] if any(map(is_cluster, entries)) else entries:  # or a lone one
        clusters = []
        for cluster in sequence(configuration, "configuration"):
            require(is_cluster(cluster), f"`{name}` should list lists of (points, mean) pairs.")
            points = ", ".join(f"{point:g}" for point in sorted(vector(cluster[0], "points")))
            clusters.append((f"{{{points}}}", vector(cluster[1], "mean", size=2).tolist()))
        require(clusters, f"`{name}` has a configuration without any cluster.")
        clustering, means = zip(*sorted(clusters), strict=True)
        earlier = found.setdefault(" ".join(clustering), means)
        require(np.allclose(earlier, means, atol=0.04), "One clustering has two sets of means.")
    require(found, f"`{name}` is empty.")
    order = sorted(found)
    return {"clusters": " or ".join(order), "means": np.vstack([found[key] for key in order])}


def k_means(id, title, answer, *, clusters, means, justification):
    part = hw.question(id, title, option="2")

    @part.compares(answer, points=clusters, returns=configurations)
    def lists_optima(code):
        """It lists every optimal clustering, and no other."""
        return {"clusters": getattr(code, answer)["clusters"]}

    part.matches(answer, points=means, atol=0.04, title="Each optimal cluster has its mean")
    part.prose("justification", "Why these are all the global optima", points=justification)


k_means("2a", "K = 1", "ONE_MEAN_OPTIMA", clusters=0.25, means=0.75, justification=0.5)
k_means("2b", "K = 2", "TWO_MEANS_OPTIMA", clusters=1, means=1, justification=1)
k_means("2c", "K = 2, scaled metric", "SCALED_METRIC_OPTIMA", clusters=1, means=1, justification=1)
