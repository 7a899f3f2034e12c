"""Distances the other way round, a partial sort, and labels as booleans."""

import l2_distance
import numpy as np


def run_knn(k, train_data, train_labels, valid_data):
    distances = l2_distance.l2_distance(train_data.transpose(), valid_data.transpose())
    nearest = np.argpartition(distances, k - 1, axis=0)[:k]
    return (2 * train_labels.ravel()[nearest].sum(axis=0) >= k).reshape(-1, 1)
