"""Notices code that pandas 3 runs without an error, but not as pandas 2 did."""

from __future__ import annotations

from functools import wraps
from math import prod
from types import ModuleType
from typing import Any

from grader.languages.python.loading.hooks import when_imported
from grader.program import Drift

#: What has been met since the set was last cleared.
drifts: set[Drift] = set()


def prepare() -> None:
    when_imported("pandas", _watch)


def _watch(pandas: ModuleType) -> None:
    if int(pandas.__version__.partition(".")[0]) < 3:
        return

    def warned(self: Warning, *args: object) -> None:  # it is made even if warnings are ignored
        drifts.add("chained assignment")

    pandas.errors.ChainedAssignmentError.__init__ = warned
    for table in pandas.DataFrame, pandas.Series:
        table.groupby = _noting_empty_groups(table.groupby, pandas)


def _noting_empty_groups(groupby: Any, pandas: ModuleType) -> Any:
    @wraps(groupby)
    def watched(table: Any, *args: Any, **kwargs: Any) -> Any:
        groups = groupby(table, *args, **kwargs)
        by = groups.keys if "observed" not in kwargs else []
        columns = getattr(table, "columns", ())
        keys = by if type(by) is list else [by]
        keys = [table[key] if type(key) is str and key in columns else key for key in keys]
        dtypes = [getattr(key, "dtype", None) for key in keys]
        sizes = [len(d.categories) for d in dtypes if isinstance(d, pandas.CategoricalDtype)]
        if sizes and (len(keys) > len(sizes) or groups.ngroups < prod(sizes)):
            drifts.add("empty groups")
        return groups

    return watched
