"""Writes the synthetic rentals: the students' raw log, and the hidden days that score a model."""

from pathlib import Path

import numpy as np
import pandas as pd

COURSE = Path(__file__).parents[1]
STATIONS = {"harbour": (120, -2), "market": (200, 1), "park": (70, 0)}  # demand, and warmth


def year(rng: np.random.Generator, number: int) -> pd.DataFrame:
    """Every other day, at each station."""
    dates = pd.date_range(f"{number}-01-01", f"{number}-12-31", freq="2D")
    days = pd.MultiIndex.from_product([dates, STATIONS], names=["date", "station"]).to_frame(False)
    demand, warmth = np.transpose([STATIONS[name] for name in days["station"]])
    season = -np.cos(2 * np.pi * days["date"].dt.day_of_year / 365)
    temperature = 15 + 11 * season + warmth + rng.normal(0, 3, len(days))
    rain = rng.exponential(4, len(days)) * (rng.random(len(days)) < 0.35)
    rentals = rng.poisson(demand * np.exp(-(((temperature - 20) / 14) ** 2) - 0.08 * rain))
    return days.assign(temperature=temperature.round(1), rain=rain.round(1), rentals=rentals)


def as_logged(rng: np.random.Generator, days: pd.DataFrame) -> pd.DataFrame:
    """With the spellings and the gaps that students are to mend."""
    spellings = rng.choice([str.lower, str.title, str.upper, " {} ".format], len(days))
    return days.assign(
        date=days["date"].dt.strftime("%d/%m/%Y"),
        station=[spell(name) for spell, name in zip(spellings, days["station"], strict=True)],
        temperature=days["temperature"].mask(rng.random(len(days)) < 0.08),
        rentals=days["rentals"].astype("Int64").mask(rng.random(len(days)) < 0.06),
    )


def files() -> dict[str, str]:
    rng = np.random.default_rng(0)
    tables = {
        "data/rentals/rentals.csv": as_logged(rng, year(rng, 2025)),
        "reference/rentals/hidden/next_year.csv": year(rng, 2026).drop(columns="date"),
    }
    return {name: table.to_csv(index=False, lineterminator="\n") for name, table in tables.items()}


if __name__ == "__main__":
    for name, text in files().items():
        (COURSE / name).write_bytes(text.encode())
