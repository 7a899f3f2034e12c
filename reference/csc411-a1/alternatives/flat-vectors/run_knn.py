"""Broadcast distances, and the median label as the majority."""

import numpy as np


def run_knn(k, train_data, train_labels, valid_data):
    distances = np.linalg.norm(valid_data[:, None, :] - train_data[None, :, :], axis=2)
    return np.median(np.take(train_labels, distances.argsort(axis=1)[:, :k]), axis=1)
