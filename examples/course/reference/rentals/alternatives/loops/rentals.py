from datetime import datetime

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures


def clean(log):
    df = log[log["rentals"].notna()].copy()
    df["date"] = [datetime.strptime(text, "%d/%m/%Y") for text in df["date"]]
    df["station"] = df["station"].apply(lambda name: name.lower().strip())
    for station in df["station"].unique():
        rows = df["station"] == station
        median = df.loc[rows, "temperature"].median()
        df.loc[rows & df["temperature"].isna(), "temperature"] = median
    return df


def monthly(days):
    rows = []
    for (station, month), group in days.groupby(["station", days["date"].dt.month]):
        rows.append((station, month, group["rentals"].sum(), np.mean(group["rain"] != 0)))
    table = pd.DataFrame(rows, columns=["station", "month", "total", "wet_share"])
    return table.set_index(["station", "month"])


def fit_model(features, rentals):
    columns = ColumnTransformer(
        [
            ("station", OneHotEncoder(), ["station"]),
            ("weather", PolynomialFeatures(2), ["temperature", "rain"]),
        ]
    )
    model = TransformedTargetRegressor(Ridge(0.1), func=np.log1p, inverse_func=np.expm1)
    return Pipeline([("columns", columns), ("model", model)]).fit(features, rentals)


class GroupMean:
    def __init__(self, column="station", prior=5):
        self.column = column
        self.prior = prior

    def fit(self, features, target):
        self.seen = {}
        for group, value in zip(features[self.column], target, strict=True):
            self.seen.setdefault(group, []).append(value)
        self.middle = sum(target) / len(target)
        return self

    def predict(self, features):
        groups = (self.seen.get(group, []) for group in features[self.column])
        return [np.mean(values + [self.middle] * self.prior) for values in groups]
