"""For staff only."""

SEED = 4820573169

GUIDES = {
    "1.3.explanation": (
        "1: the linear basis has high bias: its runs agree, and all miss the same points. "
        "1: the degree-6 basis can fit the data, but its runs differ widely, which is variance; "
        "the quadratic basis lies between."
    ),
    "1.4.explanation": (
        "0.5: more points leave fewer functions that fit them, and each noisy label counts for "
        "less, so the flexible models vary less."
    ),
    "2.2.lagrangian": (
        "0.5: the Lagrangian, and its derivative in pi_k set to zero: -N_k / pi_k + lambda = 0, "
        "with either sign of lambda. 0.5: the constraint is used to find that lambda is n."
    ),
    "2.3.simplification": (
        "0.5: one sum over the points of class k, with a single inverse of Sigma, because Sigma "
        "is symmetric."
    ),
    "3.1.explanation": (
        "0.5: softmax and the shared Gaussian model have straight boundaries, separate covariances "
        "give conics, and kNN's are ragged, less so for a larger k. "
        "0.5: each shape is traced to the model's assumptions."
    ),
    "3.2.choice": (
        "0.25: loss curves for several configurations, with the best one named. "
        "0.25: a reasonable final eta and lambda, with a reason. "
        "0.25: a small eta is slow and a large one oscillates; a large lambda raises the loss."
    ),
    "3.3.explanation": (
        "0.5: the separate model's loss is lower, since the shared model is a special case of it "
        "and the classes' shapes differ."
    ),
    "3.4.trust": (
        "0.5: the star is far from the data and the classifiers disagree. A bare label, or a "
        "confident posterior, does not show that; a low density or a long distance would."
    ),
}

GRADIENT = "design.T @ (np.exp(log_probabilities) - targets)"
FREE_SCALE = "The gradient's scale is free: it only changes which eta and lam are good."

EQUIVALENT_MUTANTS = {
    "plot_best_runs: np.sum -> np.mean": "The runs rank the same.",
    "_ITERATIONS: 3000 -> 3001": "The number of steps is the student's choice.",
    "LogisticRegression.fit: np.zeros -> np.ones": "Any start is accepted.",
    f"LogisticRegression.fit: {GRADIENT} / len(X) -> {GRADIENT}": FREE_SCALE,
    f"LogisticRegression.fit: {GRADIENT} / len(X) -> {GRADIENT} * len(X)": FREE_SCALE,
    "GaussianGenerativeModel.fit: True -> False": "Unbiased covariances are accepted.",
}
