"""DataFrames, Series and sparse matrices, from the rubric's line to the mark."""

import pandas as pd
import pytest

from grader.report.text import render_item_text
from tests.support.courses import grade_work, write_course

RUBRIC = """
    import pandas as pd

    @recipe(n=range(4, 9))
    def sales(rng, n):
        return pd.DataFrame(
            {{
                "shop": [["north", "south", "east"][i % 3] for i in range(n)],
                "day": pd.date_range("2024-01-30", periods=n, tz="Europe/Paris"),
                "units": rng.permutation(n) + 1,
                "price": [np.nan, *rng.normal(size=n - 1)],
            }},
            index=range(10, 10 + n),
        )

    hw.question("1", "Q").matches("f", sales, points=1, cases=6, returns={{"table": {form}}})
"""
TOP = "import numpy as np, pandas as pd, scipy.sparse as sp\ndef f(df):\n    return "
TOTALS = "df.groupby('shop').units.sum()"


def items(folder, form, right, *given):
    course = write_course(folder, TOP + right, RUBRIC.format(form=form))
    return [grade_work(course, TOP + each).items[0] for each in given]


@pytest.mark.parametrize(
    ("form", "right", "same", "others"),
    [
        (
            "anything",
            TOTALS,
            "df.pivot_table(index='shop', values='units', aggfunc='sum').units.astype(float)",
            [
                f"{TOTALS}.set_axis(['south', 'north', 'east'])",
                f"{TOTALS}.to_numpy()",
                f"{TOTALS}[::-1]",
            ],
        ),
        (
            "series(any_row_order=True)",
            TOTALS,
            f"{TOTALS}.sort_values()",
            [f"{TOTALS}.set_axis(['south', 'north', 'east'])"],
        ),
        (
            "anything",
            "df[['units', 'price']]",
            "df[['units', 'price']].convert_dtypes()",
            [
                "df[['units', 'price']].set_axis(['price', 'units'], axis=1)",
                "df[['units', 'price']].fillna(0)",
                "df[['price', 'units']]",
            ],
        ),
        (
            "frame(any_row_order=True, any_column_order=True)",
            "df",
            "df.iloc[::-1, ::-1].reset_index(drop=True)",
            ["df.assign(units=df.units.to_numpy()[::-1])", "df.dropna()"],
        ),
        (
            "anything",
            "df.day",
            "df.day.dt.tz_convert('UTC').dt.as_unit('s')",
            ["df.day.astype(str)", "df.day + pd.Timedelta(hours=1)"],
        ),
        ("frame(dtypes={'units': 'integer'})", "df", "df.copy()", ["df.astype({'units': float})"]),
        (
            "frame(unordered=['units'])",
            "df.groupby('shop').units.agg(list).to_frame()",
            "df[::-1].groupby('shop').units.unique().to_frame()",
            ["df.groupby('shop').units.agg(lambda units: [*units, 0]).to_frame()"],
        ),
        ("anything", "df.shop", "df.shop.astype('category')", ["df.shop.str.upper()"]),
        (
            "anything",
            "sp.diags(df.units.to_numpy(float)).tocsr()",
            "sp.coo_array(np.diag(df.units))",
            ["np.diag(df.units)", "sp.diags(df.units.to_numpy(float) + 1)"],
        ),
    ],
)
def test_a_spelling_passes_and_another_table_fails(tmp_path, form, right, same, others):
    statuses = [item.status for item in items(tmp_path, form, right, same, *others)]
    assert statuses == ["passed"] + ["failed"] * len(others)


@pytest.mark.parametrize(
    ("form", "status"),
    [("anything", "pending"), ("frame(index=False)", "passed"), ("frame(index=True)", "failed")],
)
def test_renumbered_rows_wait_for_a_person_unless_the_author_has_said(tmp_path, form, status):
    [item] = items(tmp_path, form, "df.dropna()", "df.dropna().reset_index(drop=True)")
    assert item.status == status


def test_a_difference_is_shown_by_its_labels_under_the_authors_name(tmp_path):
    wrong = "df.assign(units=df.units.where(df.index != 12, -1))"
    [item] = items(tmp_path, "anything", "df", wrong)
    text = render_item_text(item)
    assert item.message == "`table` is not the expected value in its column 'units'."
    assert "first at row 12, column 'units'" in text
    assert "Yours (table)" in text and "price" in item.evidence.actual.column_labels


def test_wrong_labels_get_no_diagnosis_of_the_numbers(tmp_path):
    right = f"{TOTALS}.to_frame('total')"
    found = items(tmp_path, "anything", right, f"{TOTALS}.to_frame()", f"{right}[::-1]")
    assert [(item.status, item.diagnosis) for item in found] == [("failed", None)] * 2


@pytest.mark.skipif(pd.__version__ < "3", reason="needs pandas 3")
@pytest.mark.parametrize(
    ("right", "body", "status"),
    [
        ("df.price.fillna(0)", "df['price'].fillna(0, inplace=True); return df.price", "pending"),
        ("df.units * 0", "df['units'][df.units > 0] = 0; return df.units", "pending"),
        ("df.units", "df['price'][10] = 0; return df.units", "passed"),
        ("df.groupby(BANDS, observed=False).size()", "return df.groupby(BANDS).size()", "pending"),
        ("df.groupby(BANDS).size()", "return df.groupby(BANDS, observed=True).max()", "failed"),
    ],
)
def test_what_pandas_2_did_otherwise_is_pending_if_it_matters(tmp_path, right, body, status):
    top = TOP.removesuffix("return ") + "BANDS = pd.cut(df.units, [0, 2, 50, 99]); "
    course = write_course(tmp_path, f"{top}return {right}", RUBRIC.format(form="anything"))
    assert grade_work(course, top + body).items[0].status == status


def test_a_drivers_results_take_the_checks_forms(tmp_path):
    rubric = RUBRIC.format(form="series(any_row_order=True)").replace(".matches", ".compares")
    rubric = rubric.replace("cases=6", "cases=6, name='a', title='A'").rstrip()
    course = write_course(tmp_path, TOP + TOTALS, rubric + "(driver(lambda code, df: code.f(df)))")
    works = [TOP + TOTALS + "[::-1]", TOP + TOTALS + " + 1"]
    assert [grade_work(course, work).score for work in works] == [1, 0]


def test_only_the_named_subfolders_are_data(tmp_path):
    for folder in "surveys", "private":
        (tmp_path / "data/tiny" / folder).mkdir(parents=True)
        (tmp_path / "data/tiny" / folder / "a.csv").write_text("x\n1\n")
    solution = "import pandas as pd\ndef f(folder):\n    return pd.read_csv(f'{folder}/a.csv')"
    rubric = """
        hw.data_folders = ["surveys"]
        hw.question("1", "Q").matches("f", recipe()(lambda: "data/surveys"), points=1)
    """
    course = write_course(tmp_path, solution, rubric)
    works = [solution, solution.replace("{folder}", "data/private")]
    assert [grade_work(course, work).score for work in works] == [1, 0]
