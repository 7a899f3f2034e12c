"""A year of bicycle rentals at three stations, from the raw log to a forecast."""

import pandas as pd


def load():
    """The raw log, with the columns date, station, temperature, rain and rentals."""
    return pd.read_csv("data/rentals.csv")


def clean(log):
    """Return a tidy copy of the log, with the same columns and each row's original index.

    1. Parse `date`, which is written day first, as in 31/01/2025.
    2. Strip the spaces around `station`, and put it in lower case.
    3. Drop the rows that have no `rentals`.
    4. Fill each missing `temperature` with the median of that station's remaining rows.
    """
    raise NotImplementedError("clean (question 1) is not implemented")


def monthly(days):
    """Summarise a tidy log, with one row for each station and month (1 to 12) that it has.

    The index is `station` and `month`, in any order. The columns are `total`, the sum of
    the rentals, and `wet_share`, the share of the rows that have any rain.
    """
    raise NotImplementedError("monthly (question 2) is not implemented")


def fit_model(features, rentals):
    """Return a fitted scikit-learn pipeline that predicts the rentals from such features.

    `features` has the columns station, temperature and rain of a tidy log. The model is your
    choice, and is marked by its error on days that you do not have.
    """
    raise NotImplementedError("fit_model (question 4) is not implemented")


class GroupMean:
    """A baseline in scikit-learn's style: each group's mean target, drawn to the middle."""

    def __init__(self, column="station", prior=5):
        self.column = column
        self.prior = prior

    def fit(self, features, target):
        """Learn from these rows alone, grouped by `features[self.column]`. Return `self`."""
        raise NotImplementedError("GroupMean.fit is not implemented")

    def predict(self, features):
        """For each row, its group's mean, as if that had `prior` more rows at the overall mean.

        A group that `fit` did not see gets the overall mean.
        """
        raise NotImplementedError("GroupMean.predict (question 3) is not implemented")
