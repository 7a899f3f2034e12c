"""One query at a time, with distances of its own and a counted vote."""

from collections import Counter

import numpy as np


def run_knn(k, train_data, train_labels, valid_data):
    labels = []
    for query in valid_data:
        distances = [np.sum((row - query) ** 2) for row in train_data]
        ranked = sorted(zip(distances, train_labels.ravel(), strict=True))
        labels.append(Counter(label for _, label in ranked[:k]).most_common(1)[0][0])
    return labels
