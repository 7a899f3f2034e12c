from grader import Mistake

MISTAKES = [
    Mistake(
        "clean",
        "month-first",
        change={'format="%d/%m/%Y"': 'format="mixed"'},
        hint="The day comes first: 02/03/2025 is in March.",
        credit=0.5,
    ),
    Mistake(
        "clean",
        "one-median",
        change={
            'days.groupby("station")["temperature"].transform("median")': (
                'days["temperature"].median()'
            )
        },
        hint="Each station has its own median.",
        credit=0.5,
    ),
    Mistake(
        "clean",
        "drops-too-much",
        change={'dropna(subset="rentals")': "dropna()"},
        hint="Drop a row only if it has no `rentals`.",
    ),
    Mistake(
        "monthly",
        "count-for-share",
        change={'("is_wet", "mean")': '("is_wet", "sum")'},
        hint="`wet_share` is a share of the rows, not their number.",
        credit=0.5,
    ),
    Mistake(
        "GroupMean.predict",
        "unseen-is-zero",
        change={"fillna(self.overall_)": "fillna(0)"},
        hint="A group that `fit` did not see gets the overall mean.",
        credit=0.5,
    ),
]
