"""For staff only."""

SEED = 7310429581

EQUIVALENT_MUTANTS = {
    "objective: np.sum -> np.mean": "Dividing by n does not move the minimum.",
    "_train_and_test: 0 -> 1": "Students may count the starting value as an iteration.",
}

GUIDES = {
    "2g.explanation": (
        "1: the training error starts near zero and rises with k. "
        "1: the test error falls, and levels off near the training rate. "
        "2: a few examples can be fitted exactly, noise included, which generalises badly; "
        "more examples reduce that variance."
    ),
}
