"""Choices that the handout leaves open, and the mistakes that students make."""

from grader import Convention, Mistake
from grader.stock import mistakes

LINEAR_FIT = "LinearClassifier.fit"
SOFTMAX_FIT = "LogisticRegression.fit"
GAUSSIAN_PREDICT = "GaussianGenerativeModel.predict"
LIKELIHOOD = "GaussianGenerativeModel.negative_log_likelihood"
GAUSSIAN = [GAUSSIAN_PREDICT, LIKELIHOOD]

ERRORS = "(_sigmoid(x @ self.W) - y)"
POOLED = "residuals.T @ residuals / len(X)"
SHARE = f"[:] = {POOLED}"
SCORES = "self._log_densities(X_pred) + np.log(self.priors)"
RESIDUALS = "residuals = X[:, None] - self.means"
DISTANCE = "(gaps[..., 0] / 3) ** 2 + gaps[..., 1] ** 2"
COVARIANCE_GRADIENT = "(len(X) * precision - scaled.T @ scaled) / 2"

CONVENTIONS = [
    Convention(GAUSSIAN, "unbiased-classes", change={"group.T, bias=True": "group.T"}),
    Convention(
        GAUSSIAN, "pooled-over-n-1", change={SHARE: SHARE.replace("len(X)", "(len(X) - 1)")}
    ),
    Convention(
        GAUSSIAN, "pooled-over-n-3", change={SHARE: SHARE.replace("len(X)", "(len(X) - 3)")}
    ),
    Convention(
        GAUSSIAN,
        "pooled-from-unbiased-classes",
        change={SHARE: "[:] = sum(np.cov(g.T) * len(g) for g in groups) / len(X)"},
    ),
    Convention(
        "covariance_gradient",
        "symmetric-entries-tied",
        change={COVARIANCE_GRADIENT: f"{COVARIANCE_GRADIENT} * (2 - np.eye(len(Sigma)))"},
    ),
]

MISTAKES = [
    # Problem 1
    Mistake(
        ["basis2", "basis3"],
        "ones-last",
        change={"increasing=True": "increasing=False"},
        hint="Your powers run downwards. The column of ones comes first, as in `basis1`.",
        credit=0.5,
    ),
    Mistake(
        "basis3",
        "stops-at-fifth-power",
        change={"np.vander(x, 7": "np.vander(x, 6"},
        hint="Your last power is x^5. From x^0 to x^6 there are seven.",
        credit=0.25,
    ),
    Mistake(
        "basis3",
        "cubic",
        change={"np.vander(x, 7": "np.vander(x, 4"},
        hint="This basis is the third one, but its degree is 6.",
        credit=0.25,
    ),
    Mistake(
        LINEAR_FIT,
        "sum-for-mean",
        change={f"{ERRORS} / len(x)": ERRORS},
        hint="You sum the gradient over the points. The handout asks for its average.",
        credit=0.5,
    ),
    Mistake(
        LINEAR_FIT,
        "wrong-sign",
        change={"self.W -= self.eta * x.T": "self.W += self.eta * x.T"},
        hint="Your steps raise the loss. Check the sign of the gradient against that of the step.",
        credit=0.25,
    ),
    Mistake(
        LINEAR_FIT,
        "no-sigmoid",
        change={ERRORS: "(x @ self.W - y)"},
        hint="This is the gradient for least squares. Compare the labels with probabilities.",
    ),
    Mistake(
        LINEAR_FIT,
        "eta-ignored",
        change={"self.eta * x.T": "0.001 * x.T"},
        hint="Your step size is always 0.001. Use the `eta` that the classifier was made with.",
        credit=0.5,
    ),
    Mistake(
        LINEAR_FIT,
        "starts-at-zero",
        change={"np.random.randn(x.shape[1], 1)": "np.zeros((x.shape[1], 1))"},
        hint="Every fit starts from the same weights, so the 25 runs would all be one run.",
    ),
    Mistake(
        "LinearClassifier.predict",
        "threshold-on-logits",
        change={"_sigmoid(x @ self.W) > threshold": "x @ self.W > threshold"},
        hint="You compare the threshold with w^T phi. It is a threshold on the probability.",
        credit=0.25,
    ),
    Mistake(
        "LinearClassifier.predict",
        "threshold-ignored",
        change={"> threshold)": "> 0.5)"},
        hint="Your threshold is always 0.5. Use the one that is passed in.",
        credit=0.5,
    ),
    # Problem 2
    Mistake(
        "data_nll",
        "wrong-sign",
        change={"-np.sum(Y * (": "np.sum(Y * ("},
        hint="This is the log-likelihood. The question asks for its negative.",
        credit=0.5,
    ),
    Mistake(
        "data_nll",
        "prior-left-out",
        change={"np.log(densities) + np.log(pi)": "np.log(densities)"},
        hint="The labels are part of the data. What is the probability of each one?",
    ),
    Mistake(
        "data_nll",
        "densities-left-out",
        change={"np.log(densities) + np.log(pi)": "np.log(pi)"},
        hint="This is the loss of the labels alone. The data holds the points too.",
        credit=0.25,
    ),
    Mistake(
        "prior_estimate",
        "counts",
        change={"Y.mean(axis=0)": "Y.sum(axis=0)"},
        hint="These are counts. Use the constraint to find the Lagrange multiplier.",
        credit=0.25,
    ),
    Mistake(
        "mean_gradient",
        "wrong-sign",
        change={"(mu[k] - X)": "(X - mu[k])"},
        hint="This is the gradient of the log-likelihood. The question is about its negative.",
        credit=0.5,
    ),
    Mistake(
        "mean_gradient",
        "covariance-not-inverted",
        change={"np.linalg.solve(Sigma,": "np.dot(Sigma,"},
        hint="Which matrix stands in the exponent of a Gaussian density?",
        credit=0.25,
    ),
    Mistake(
        "mean_estimate",
        "divided-by-n",
        change={"/ Y[:, k].sum()": "/ len(X)"},
        hint="You divide by the number of all the points. How many does your sum take in?",
        credit=0.25,
    ),
    Mistake(
        "covariance_gradient",
        "wrong-sign",
        change={COVARIANCE_GRADIENT: f"-{COVARIANCE_GRADIENT}"},
        hint="This is the gradient of the log-likelihood. The question is about its negative.",
        credit=0.5,
    ),
    Mistake(
        "covariance_gradient",
        "half-dropped",
        change={COVARIANCE_GRADIENT: f"2 * {COVARIANCE_GRADIENT}"},
        hint="Your gradient is twice too large. Look at the factors in a Gaussian's logarithm.",
        credit=0.5,
    ),
    Mistake(
        "covariance_gradient",
        "one-determinant",
        change={"len(X) * precision": "precision"},
        hint="You count the determinant once. Each point's density has one.",
        credit=0.5,
    ),
    Mistake(
        "covariance_estimate",
        "unbiased",
        change={f"return {POOLED}": "return residuals.T @ residuals / (len(X) - 1)"},
        hint="Setting the gradient to zero does not lead to n - 1. This estimate may be biased.",
        credit=0.5,
    ),
    # Problem 3
    Mistake(
        ["LogisticRegression.predict", SOFTMAX_FIT],
        "no-bias",
        change={"np.column_stack([np.ones(len(X)), X])": "X"},
        hint="All your boundaries pass through the origin. Each class needs a bias term.",
        credit=0.5,
    ),
    Mistake(
        SOFTMAX_FIT,
        "eta-ignored",
        change={"self.eta * (gradient": "0.05 * (gradient"},
        hint="The size of your steps does not depend on `self.eta`.",
    ),
    Mistake(
        SOFTMAX_FIT,
        "lam-ignored",
        change={" + self.lam * self.W": ""},
        hint="`self.lam` has little or no effect on your weights. The penalty belongs in the "
        "gradient, not only in the loss.",
    ),
    Mistake(
        SOFTMAX_FIT,
        "penalty-diverges",
        change={"gradient + self.lam": "gradient - self.lam"},
        hint="The penalty should pull each weight towards zero, in steps that `eta` scales too.",
    ),
    Mistake(
        "LogisticRegression.visualize_loss",
        "log-likelihood",
        change={"-np.vdot(": "np.vdot("},
        hint="Your curve is below zero, like a log-likelihood. The loss is its negative.",
        credit=0.5,
    ),
    Mistake(
        GAUSSIAN,
        "equal-priors",
        change={"len(group) / len(X) for": "1 / 3 for"},
        hint="You pick the class with the highest density, as if the priors were equal. Bayes' "
        "rule also weighs how common each class is.",
        credit=0.5,
    ),
    Mistake(
        GAUSSIAN_PREDICT,
        "determinant-left-out",
        change={SCORES: f"{SCORES} + np.log(np.linalg.det(self.covariances)) / 2"},
        hint="Your densities are not normalised. With separate covariances, the factor in front of "
        "the exponential differs between the classes.",
        credit=0.5,
    ),
    Mistake(
        GAUSSIAN,
        "covariance-of-all-points",
        change={"X - self.means[y]": "X - X.mean(axis=0)"},
        hint="In `fit`, your shared covariance measures the spread around the mean of all the "
        "stars. Which mean does each star's density use?",
        credit=0.25,
    ),
    Mistake(
        GAUSSIAN_PREDICT,
        "unweighted-pooling",
        change={SHARE: "[:] = self.covariances.mean(axis=0)"},
        hint="In `fit`, every class counts equally in your shared covariance, whatever its size. "
        "See your answer to 2.6.",
        credit=0.5,
    ),
    Mistake(
        GAUSSIAN,
        "variances-only",
        change={RESIDUALS: f"self.covariances *= np.eye(2); {RESIDUALS}"},
        hint="Your covariances are diagonal, as in naive Bayes. Here the features may correlate.",
        credit=0.25,
    ),
    Mistake(
        GAUSSIAN,
        "never-shared",
        change={"if self.is_shared_covariance:": "if False:"},
        hint="Each class has its own covariance, even when `is_shared_covariance` is true.",
    ),
    Mistake(
        GAUSSIAN,
        "flag-reversed",
        change={"if self.is_shared_covariance:": "if not self.is_shared_covariance:"},
        hint="You share the covariance when `is_shared_covariance` is false, and not when true.",
        credit=0.5,
    ),
    Mistake(
        LIKELIHOOD,
        "priors-left-out",
        change={" + np.log(self.priors[y])": ""},
        hint="This is the loss of the points given their labels. The joint likelihood has the "
        "labels' probabilities too.",
        credit=0.5,
    ),
    Mistake(
        LIKELIHOOD,
        "wrong-sign",
        change={"-float(np.sum(log_joint))": "float(np.sum(log_joint))"},
        hint="This is the log-likelihood. The loss is its negative.",
        credit=0.5,
    ),
    mistakes.mean_for_sum(LIKELIHOOD, {"np.sum(log_joint)": "np.mean(log_joint)"}),
    Mistake(
        LIKELIHOOD,
        "constant-dropped",
        change={"2 * np.pi * self.covariances": "self.covariances"},
        hint="Your densities lack their factor of 2 pi. It changes no prediction, but it is part "
        "of the likelihood.",
        credit=0.5,
    ),
    Mistake(
        LIKELIHOOD,
        "every-class-counted",
        change={
            "np.sum(log_joint)": "np.sum(self._log_densities(X) + np.log(self.priors))",
        },
        hint="Each star is counted under all three classes. Use only its true one.",
    ),
    Mistake(
        LIKELIHOOD,
        "labels-summed-out",
        change={"np.sum(log_joint)": "np.log(np.exp(self._log_densities(X)) @ self.priors).sum()"},
        hint="This is the likelihood of the points alone, as in a mixture. The labels are known: "
        "use each star's true class.",
    ),
    Mistake(
        "KNNModel.predict",
        "magnitude-not-scaled",
        change={"(gaps[..., 0] / 3)": "gaps[..., 0]"},
        hint="Your distance is the Euclidean one. The handout's scales the magnitudes.",
        credit=0.5,
    ),
    Mistake(
        "KNNModel.predict",
        "scaled-after-squaring",
        change={"(gaps[..., 0] / 3) ** 2": "gaps[..., 0] ** 2 / 3"},
        hint="Look at the brackets in the handout's distance: is the 3 squared too?",
        credit=0.5,
    ),
    Mistake(
        "KNNModel.predict",
        "temperature-scaled",
        change={DISTANCE: "gaps[..., 0] ** 2 + (gaps[..., 1] / 3) ** 2"},
        hint="You scale the temperature. The magnitude is the first column.",
        credit=0.5,
    ),
    Mistake(
        "KNNModel.predict",
        "nearest-left-out",
        change={"[:, : self.K]": "[:, 1 : self.K + 1]"},
        hint="You skip the nearest star. No star is left out here, even at distance zero.",
        credit=0.5,
    ),
    Mistake(
        "KNNModel.predict",
        "own-point-left-out",
        change={"np.argsort(distances,": "np.argsort(np.where(distances > 0, distances, np.inf),"},
        hint="You skip a star at distance zero. Here a training star is its own neighbour.",
        credit=0.5,
    ),
    mistakes.k_ignored("KNNModel.predict", {": self.K]": ":1]"}),
]
