"""Draws all six classifiers in one figure, with filled contours."""

import csv

import matplotlib.pyplot as plt
import numpy as np
from T2_P3_GaussianGenerativeModel import GaussianGenerativeModel
from T2_P3_KNNModel import KNNModel
from T2_P3_LogisticRegression import LogisticRegression

LABELS = {"Dwarf": 0, "Giant": 1, "Supergiant": 2}


def load_stars():
    with open("data/hr.csv") as file:
        rows = list(csv.DictReader(file))
    X = np.array([[float(row["Magnitude"]), float(row["Temperature"])] for row in rows])
    return X, np.array([LABELS[row["Type"]] for row in rows])


def compare_classifiers(X, y):
    names = ["knn1", "knn3", "knn5", "separate", "shared", "softmax"]
    models = [KNNModel(1), KNNModel(3), KNNModel(5), GaussianGenerativeModel()]
    models += [GaussianGenerativeModel(True), LogisticRegression(0.01, 0.01)]
    xx, yy = np.meshgrid(np.arange(-9, 14, 0.2), np.arange(-1, 2.5, 0.04))
    _, panels = plt.subplots(2, 3)
    star = {}
    for name, model, panel in zip(names, models, panels.flat, strict=True):
        model.fit(X, y)
        regions = np.reshape(model.predict(np.c_[xx.ravel(), yy.ravel()]), xx.shape)
        panel.contourf(xx, yy, regions, levels=[-0.5, 0.5, 1.5, 2.5], alpha=0.4)
        panel.scatter(X[:, 0], X[:, 1], c=y)
        star[name] = model.predict(np.array([[6, 2]]))
    plt.savefig("boundaries.png")
    return star
