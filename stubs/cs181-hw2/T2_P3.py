"""Problem 3: classifying stars. Run this file to try your classifiers on data/hr.csv."""

import matplotlib.pyplot as plt
import numpy as np
from T2_P3_GaussianGenerativeModel import GaussianGenerativeModel
from T2_P3_KNNModel import KNNModel
from T2_P3_LogisticRegression import LogisticRegression

CLASSES = ["Dwarf", "Giant", "Supergiant"]
COLOURS = ["tab:blue", "tab:orange", "tab:green"]


def load_stars() -> tuple[np.ndarray, np.ndarray]:
    """X, with each star's magnitude and temperature, and y, with its index in CLASSES."""
    rows = np.loadtxt("data/hr.csv", dtype=str, delimiter=",", skiprows=1)
    return rows[:, 1:].astype(float), np.array([CLASSES.index(name) for name in rows[:, 0]])


def visualize_boundary(
    model: LogisticRegression | GaussianGenerativeModel | KNNModel,
    X: np.ndarray,
    y: np.ndarray,
    title: str,
) -> None:
    """On a new figure, draw a fitted model's decision regions under the stars."""
    margin = 0.15 * np.ptp(X, axis=0)
    across, up = np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, 100).T
    grid = np.stack(np.meshgrid(across, up), axis=-1)
    regions = np.reshape(model.predict(grid.reshape(-1, 2)), grid.shape[:2]).astype(int)
    _, axes = plt.subplots()
    axes.pcolormesh(across, up, regions, cmap="tab10", vmin=-0.5, vmax=9.5, alpha=0.3)
    for label, (name, colour) in enumerate(zip(CLASSES, COLOURS, strict=True)):
        axes.scatter(*X[y == label].T, color=colour, edgecolors="black", label=name)
    axes.set(xlabel="Magnitude", ylabel="Temperature", title=title)
    axes.legend()


def compare_classifiers(X: np.ndarray, y: np.ndarray) -> dict[str, int]:
    """3.1 and 3.4: fit six classifiers, and draw each one's regions with visualize_boundary.

    They are "softmax", with an eta and a lam of your choice; the Gaussian models "shared" and
    "separate"; and "knn1", "knn3" and "knn5". Return a dict from each of these names to the class,
    0, 1 or 2, that it gives a star of magnitude 6 and temperature 2.
    """
    raise NotImplementedError("compare_classifiers (question 3.1) is not implemented")


if __name__ == "__main__":
    X, y = load_stars()
    for name, label in compare_classifiers(X, y).items():
        print(f"The star at (6, 2) under {name}: {CLASSES[int(label)]}")
    for is_shared in (True, False):
        gaussian = GaussianGenerativeModel(is_shared)
        gaussian.fit(X, y)
        print(f"Loss with {is_shared=}: {gaussian.negative_log_likelihood(X, y)}")
    # 3.2: try several configurations here, and put their plots in your write-up.
    for eta, lam in [(0.01, 0.1)]:
        softmax = LogisticRegression(eta, lam)
        softmax.fit(X, y)
        softmax.visualize_loss(f"loss_eta_{eta}_lam_{lam}")
    plt.show()
