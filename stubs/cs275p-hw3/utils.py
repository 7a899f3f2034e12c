"""Given: the data, the optimiser's options and a plot of a classifier. Leave this file as it is."""

import numpy as np

OPTIONS = {"maxiter": 5000}


def load_gamma() -> tuple[np.ndarray, ...]:
    """Training inputs, test inputs, training labels and test labels of the gamma ray data.

    The inputs are (N, 10), scaled so that the training set spans [-1, 1]. The labels are (N,).
    """
    from scipy.io import loadmat

    data = loadmat("data/gamma.mat")
    low, span = data["train"].min(axis=0), np.ptp(data["train"], axis=0)
    inputs = [2 * (data[name] - low) / span - 1 for name in ("train", "test")]
    labels = [data[name].ravel().astype(int) for name in ("trainLabels", "testLabels")]
    return (*inputs, *labels)


def load_toy(name: str) -> tuple[np.ndarray, ...]:
    """phi_train, phi_test, train_labels and test_labels of a toy set, such as "partA_two_clouds".

    Each row of features is (1, x1, x2), and each row of labels is one-hot.
    """
    from scipy.io import loadmat

    data = loadmat(f"data/{name}.mat")
    features = [np.insert(data[key], 0, 1, axis=1) for key in ("Xtrain", "Xtest")]
    return (*features, data["Ytrain"].astype(float), data["Ytest"].astype(float))


def plotter_classifier(
    w_hat: np.ndarray, phi: np.ndarray, labels: np.ndarray, title: str = ""
) -> None:
    """Draw, in a new figure, the decision boundaries of the (3, K) weights and some examples.

    phi and labels are as `load_toy` gives them.
    """
    import matplotlib.pyplot as plt

    points = phi[:, 1:]
    across, up = np.linspace(points.min(axis=0) - 0.2, points.max(axis=0) + 0.2, 100).T
    x1, x2 = np.meshgrid(across, up)
    scores = np.stack([np.ones_like(x1), x1, x2], axis=-1) @ w_hat
    _, axes = plt.subplots()
    for k, members in enumerate(labels.T.astype(bool)):
        lead = scores[..., k] - np.delete(scores, k, axis=-1).max(axis=-1)
        if lead.max() > 0:
            axes.contourf(x1, x2, lead, [0, lead.max()], colors=f"C{k}", alpha=0.2)
            axes.contour(x1, x2, lead, [0], colors="black", linewidths=1)
        axes.scatter(*points[members].T, color=f"C{k}", label=f"Class {k}")
    axes.set(xlabel="x1", ylabel="x2", title=title)
    axes.legend()
