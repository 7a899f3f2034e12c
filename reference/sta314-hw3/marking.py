"""For staff only."""

SEED = 5820914467

GUIDES = {
    "1c.repeats": (
        "0.25: from a fixed start the runs are identical, since full-batch descent has nothing "
        "random in it; or, from a random start, they differ a little, and settings are compared by "
        "their average validation result over several runs."
    ),
    "1e.explanation": (
        "0.25: the training cross-entropy rises with lambda, and the validation trend is described "
        "as the student's two plots show it (flat or falling at first, then rising). "
        "0.25: a small penalty limits overfitting, which matters more with four examples; a large "
        "one pulls the weights towards zero, and underfits."
    ),
    "2a.justification": (
        "0.5: there is only one assignment, and the mean is the one minimiser of the summed "
        "squared distances."
    ),
    "2b.justification": (
        "0.5: all three splits into two non-empty clusters are considered, each with its means. "
        "0.5: {1, 2} {3} costs 2, and each of the others costs 8.5."
    ),
    "2c.justification": (
        "0.5: all three splits are considered, and the best centre is still the mean, as the "
        "metric only rescales an axis. "
        "0.5: {1, 3} {2} and {2, 3} {1} each cost 1, and {1, 2} {3} costs 2."
    ),
}

EQUIVALENT_MUTANTS = {
    "run_logistic_regression: np.zeros -> np.ones": (
        "The handout leaves the start free, and the descent converges from this one too."
    ),
}
