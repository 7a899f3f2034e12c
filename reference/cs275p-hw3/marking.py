"""For staff only."""

SEED = 2750938416

GUIDES = {
    "1d.explanation": (
        "1: compares the test accuracies: about 0.72 for naive Bayes, and 0.79 to 0.87 for "
        "logistic regression, rising with the feature set. "
        "2: naive Bayes assumes Gaussian inputs that are independent given the class, and these "
        "are skewed and correlated; logistic regression fits p(t | x) and assumes neither. "
        "1: with this much data, the lower variance of naive Bayes is no advantage."
    ),
    "2b.explanation": (
        "1: both classifiers do about equally well, and the text agrees with the reported numbers. "
        "2: each class lies on one side of the other two, so a linear fit to each indicator is "
        "largest on its own class."
    ),
    "2c.explanation": (
        "1: least squares loses much of the middle class, and logistic regression does not. "
        "2: no linear function is high in the middle and low at both ends, so that class's fit is "
        "nearly flat and the other two mask it. "
        "1: squared error penalises scores that are far on the right side; log loss does not."
    ),
    "3c.justification": (
        "1: the estimates tend to the true means and marginal variances, so x2 is ignored and the "
        "boundary is x1 = 1. "
        "1: the optimal rule uses the correlation of x2 with the noise in x1, so it errs less."
    ),
    "3d.justification": (
        "1: the limit is the boundary x1 + x2 = 2. "
        "1: the variances are equal, so the difference of the means is an eigenvector of the "
        "covariance, and the optimal rule is the same, although the model is wrong."
    ),
}

EQUIVALENT_MUTANTS = {
    "_fit: np.zeros -> np.ones": "The objective is convex, so any start reaches its minimum.",
    "plot_rule: -3 -> 3 #2": "It draws another stretch of the same line.",
}
