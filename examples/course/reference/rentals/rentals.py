"""A year of bicycle rentals at three stations, from the raw log to a forecast."""

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer


def load():  # GIVEN
    """The raw log, with the columns date, station, temperature, rain and rentals."""
    return pd.read_csv("data/rentals.csv")


def clean(log):
    """Return a tidy copy of the log, with the same columns and each row's original index.

    1. Parse `date`, which is written day first, as in 31/01/2025.
    2. Strip the spaces around `station`, and put it in lower case.
    3. Drop the rows that have no `rentals`.
    4. Fill each missing `temperature` with the median of that station's remaining rows.
    """
    days = log.assign(
        date=pd.to_datetime(log["date"], format="%d/%m/%Y"),
        station=log["station"].str.strip().str.lower(),
    ).dropna(subset="rentals")
    usual = days.groupby("station")["temperature"].transform("median")
    return days.assign(temperature=days["temperature"].fillna(usual))


def monthly(days):
    """Summarise a tidy log, with one row for each station and month (1 to 12) that it has.

    The index is `station` and `month`, in any order. The columns are `total`, the sum of
    the rentals, and `wet_share`, the share of the rows that have any rain.
    """
    marked = days.assign(month=days["date"].dt.month, is_wet=days["rain"] > 0)
    groups = marked.groupby(["station", "month"])
    return groups.agg(total=("rentals", "sum"), wet_share=("is_wet", "mean"))


def fit_model(features, rentals):
    """Return a fitted scikit-learn pipeline that predicts the rentals from such features.

    `features` has the columns station, temperature and rain of a tidy log. The model is your
    choice, and is marked by its error on days that you do not have.
    """
    # Demand peaks in mild weather, and the station and the rain each multiply it.
    columns = make_column_transformer(
        (OneHotEncoder(), ["station"]),
        (SplineTransformer(), ["temperature"]),
        remainder="passthrough",
    )
    model = make_pipeline(columns, PoissonRegressor(alpha=0.01, max_iter=1000))
    return model.fit(features, rentals)


class GroupMean:
    """A baseline in scikit-learn's style: each group's mean target, drawn to the middle."""

    def __init__(self, column="station", prior=5):
        self.column = column
        self.prior = prior

    def fit(self, features, target):
        """Learn from these rows alone, grouped by `features[self.column]`. Return `self`."""
        self.overall_ = target.mean()
        groups = target.groupby(features[self.column])
        self.means_ = (groups.sum() + self.prior * self.overall_) / (groups.size() + self.prior)
        return self

    def predict(self, features):
        """For each row, its group's mean, as if that had `prior` more rows at the overall mean.

        A group that `fit` did not see gets the overall mean.
        """
        return features[self.column].map(self.means_).fillna(self.overall_).to_numpy()
