"""Given: the sigmoid, and the digits.

Each loader returns (inputs, targets). inputs is (N, 256), with one 16 by 16 image in each row and
intensities from 0 to 1. targets is (N, 1), with 0 for a two and 1 for a three.
"""

import numpy as np


def sigmoid(x: np.ndarray) -> np.ndarray:
    """The logistic function of each entry."""
    return np.exp(-np.logaddexp(0, -x))


def _load(part: str, per_digit: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    with np.load("data/digits.npz") as digits:
        twos, threes = (digits[f"{part}{digit}"].T[:per_digit] for digit in (2, 3))
    targets = np.repeat([0.0, 1.0], [len(twos), len(threes)])
    return np.vstack([twos, threes]), targets.reshape(-1, 1)


def load_train() -> tuple[np.ndarray, np.ndarray]:
    """digits_train: 300 examples of each digit."""
    return _load("train")


def load_train_small() -> tuple[np.ndarray, np.ndarray]:
    """digits_train_small: 2 examples of each digit."""
    return _load("train", per_digit=2)


def load_valid() -> tuple[np.ndarray, np.ndarray]:
    """The validation set, for choosing hyperparameters."""
    return _load("valid")


def load_test() -> tuple[np.ndarray, np.ndarray]:
    """The test set, for the final figures only."""
    return _load("test")


def plot_digits(inputs: np.ndarray) -> None:
    """Show a few rows of inputs as images, side by side."""
    import matplotlib.pyplot as plt

    plt.imshow(np.hstack([row.reshape(16, 16).T for row in inputs]), cmap="gray")
    plt.axis("off")
    plt.show()
