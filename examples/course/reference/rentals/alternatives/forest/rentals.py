import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder


def clean(log):
    log = log.dropna(subset=["rentals"]).copy()
    log["date"] = pd.to_datetime(log["date"], dayfirst=True)
    log["station"] = log["station"].str.replace(" ", "").str.casefold()
    medians = log.groupby("station")["temperature"].median()
    log["temperature"] = log["temperature"].fillna(log["station"].map(medians))
    log["rentals"] = log["rentals"].astype(int)
    return log


def monthly(days):
    groups = days.groupby(["station", days["date"].dt.month.rename("month")])
    wet = groups["rain"].apply(lambda rain: (rain > 0).sum() / len(rain))
    return pd.DataFrame({"total": groups["rentals"].sum(), "wet_share": wet})


def fit_model(features, rentals):
    columns = make_column_transformer((OneHotEncoder(), ["station"]), remainder="passthrough")
    forest = ExtraTreesRegressor(50, min_samples_leaf=3, n_jobs=-1)
    return make_pipeline(columns, forest).fit(features, rentals)


class GroupMean(RegressorMixin, BaseEstimator):
    def __init__(self, column="station", prior=5):
        self.column = column
        self.prior = prior

    def fit(self, features, target):
        self.mean_ = target.mean()
        table = features.assign(y=target).groupby(self.column)["y"].agg(["mean", "count"])
        trust = table["count"] / (table["count"] + self.prior)
        self.shifts_ = trust * (table["mean"] - self.mean_)
        return self

    def predict(self, features):
        return self.mean_ + self.shifts_.reindex(features[self.column], fill_value=0)
