import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OrdinalEncoder


def clean(log):
    log = log.query("rentals.notna()").copy()
    log["date"] = pd.to_datetime(log["date"].str.split("/").str[::-1].str.join("-"))
    log["station"] = log["station"].str.lower().str.extract(r"(\w+)", expand=False)
    by_station = log.groupby("station")["temperature"]
    log["temperature"] = by_station.transform(lambda values: values.fillna(values.median()))
    return log


def monthly(days):
    days = days.assign(month=days["date"].dt.month, total=days["rentals"])
    days["wet_share"] = np.sign(days["rain"])
    how = {"wet_share": "mean", "total": "sum"}
    table = days.pivot_table(index=["station", "month"], values=list(how), aggfunc=how)
    return table.sort_values("total", ascending=False)[list(how)]


def fit_model(features, rentals):
    columns = make_column_transformer((OrdinalEncoder(), ["station"]), remainder="passthrough")
    model = Pipeline([("columns", columns), ("trees", GradientBoostingRegressor())])
    model.fit(features, rentals)
    return model


class GroupMean:
    def __init__(self, column="station", prior=5):
        self.column = column
        self.prior = prior

    def fit(self, features, target):
        self.groups = features[self.column].to_numpy()
        self.target = target.to_numpy()
        return self

    def predict(self, features):
        same = features[self.column].to_numpy()[:, None] == self.groups
        totals = same @ self.target + self.prior * self.target.mean()
        return pd.Series(totals / (same.sum(axis=1) + self.prior), features.index)
