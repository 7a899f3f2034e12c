"""pandas and scikit-learn on a synthetic log of bicycle rentals, with a hidden test set."""

import pandas as pd

from grader import Assignment, frame, recipe

hw = Assignment("Bicycle rentals")
FEATURES = ["station", "temperature", "rain"]


@recipe(rows=range(15, 60))
def logs(rng, rows):
    return pd.read_csv(hw.data("rentals.csv")).sample(rows, random_state=rng.integers(1000))


@recipe(rows=range(8, 40))
def tidy_logs(rng, rows):
    days = {
        "date": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(90, size=rows), "D"),
        "station": rng.choice(["harbour", "market", "park"], rows),
        "temperature": rng.normal(15, 8, rows).round(1),
        "rain": rng.choice([0, 0, 0.1, 4.5], rows),
        "rentals": rng.integers(200, size=rows),
    }
    return pd.DataFrame(days, index=rng.permutation(2 * rows)[:rows])


@recipe(rows=range(8, 40), prior=[5, 1, 2])
def splits(rng, rows, prior):
    days, fresh = tidy_logs.build(rng, rows), tidy_logs.build(rng, 5)
    fresh.loc[fresh.index[0], "station"] = "airport"
    return "station", prior, days[FEATURES], days["rentals"], fresh[FEATURES]


@recipe()
def next_year(reference):
    days = reference.clean(pd.read_csv(hw.data("rentals.csv")))
    hidden = pd.read_csv(hw.hidden("next_year.csv"))
    return days[FEATURES], days["rentals"], hidden[FEATURES], hidden["rentals"]


part = hw.question("1", "Tidying")
part.matches("clean", logs, points=5, cases=20, returns={"days": frame(index=True)})

part = hw.question("2", "A summary")
summary = frame(any_row_order=True, any_column_order=True)
part.matches("monthly", tidy_logs, points=4, cases=20, returns={"summary": summary})

part = hw.question("3", "A baseline")
part.estimator("GroupMean", splits, built_from=2, points=5)

part = hw.question("4", "A forecast")
part.score("fit_model.predict", next_year, "rmse", between=(30, 15), points=6, seconds=20)
