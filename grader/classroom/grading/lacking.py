"""The libraries that students import and that are not installed where they are graded."""

from __future__ import annotations

import importlib.util
from collections.abc import Iterable
from contextlib import suppress

from grader.result import Result


def lacked_by(result: Result | None) -> list[str]:
    items = result.items if result else []
    return sorted({item.library for item in items if isinstance(item.library, str)})


def installed(modules: Iterable[str]) -> set[str]:
    """Those that this machine has. The names come from students, so nothing is imported."""
    importlib.invalidate_caches()  # a Dask worker may have been running since before the install
    found = set()
    for module in filter(str.isidentifier, modules):  # a dotted name would import its parent
        with suppress(ValueError):  # such as `__main__`
            if importlib.util.find_spec(module):
                found.add(module)
    return found
