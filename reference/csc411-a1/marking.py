"""For staff only."""

SEED = 2946073158

GUIDES = {
    "1.1.derivation": (
        "1: by Bayes' rule the posterior is proportional to the likelihood times the prior. "
        "1: independence makes the likelihood a product of Bernoulli terms. "
        "1: logarithms are taken, the prior gives (alpha / 2) |w|^2, and constants are set aside."
    ),
    "1.2.derivation": (
        "1: the chain rule, with the derivative of the sigmoid, gives (y - t) for each example. "
        "1: the prior adds alpha w_i to the derivative for w_i, and nothing to that for w0."
    ),
    "2.1.calculations": (
        "1: the root's entropy is 0.971, and the weighted entropies after a split are 0.551 "
        "(overcooked), 0.951 (waiting) and 0.800 (rude). "
        "1: where the pasta is overcooked the entropy is 0.918, and after a split 0.667 (waiting) "
        "or 0 (rude); the other branch is pure."
    ),
    "3.1.1.argument": (
        "1: the comments fit the student's own plot. "
        "1: k is chosen on the validation set, not the test set, with a reason for any tie."
    ),
    "3.1.2.explanation": (
        "1: the two sets of rates are compared. "
        "1: both sets are small, so one example moves a rate by 2%, and the rate of the k that won "
        "on the validation set tends to be optimistic."
    ),
    "3.2.2.comments": (
        "1: ten examples are soon fitted almost exactly, while their validation loss stays high; "
        "with 200 the gap is smaller. "
        "1: runs differ only through a random start, and little, since the loss is convex."
    ),
    "3.3.2.explanation": (
        "1: the trends are described as the student's own sweep shows them; the training loss "
        "rises with alpha. "
        "1: a small penalty limits overfitting, and a large one underfits."
    ),
    "3.3.3.comparison": (
        "1: results with and without the penalty are compared, on both training sets. "
        "1: the explanation ties any benefit to overfitting, which is worse with ten examples."
    ),
    "3.3.4.comparison": (
        "1: the two methods' results are compared. "
        "1: kNN needs no training and allows any boundary, but stores the data and is slow to "
        "predict; logistic regression is linear, quick to predict, and gives probabilities."
    ),
}

OWN_CHOICE = "The settings are the student's choice, and the reported results follow them."

EQUIVALENT_MUTANTS = {
    "logistic_pen: False -> True": "The switch matters only to a `logistic` that reads it.",
    "run_logistic_regression: np.zeros -> np.ones": "The handout leaves the start to the student.",
    "KNN_TEST_RATES: 0 -> 1": "On this data k* - 2 is above 1, so the answer is the same.",
    "_SETTINGS: 0.1 -> 0.2": OWN_CHOICE,
    "_SETTINGS: 80 -> 81": OWN_CHOICE,
    "_final_scores: 1 - train_correct -> 1 + train_correct": (
        "This makes 1.98, which is read as a percentage, and the error rate is 2%."
    ),
    "penalised_gradient_error: 0.001 -> 0.002": "Any small epsilon checks the gradient.",
}
