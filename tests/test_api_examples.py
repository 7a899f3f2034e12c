"""Each public name shows an editor how it is used."""

import inspect
import re

import pytest

import grader
from grader.rubric.assignment import Assignment, File
from grader.rubric.ready import Part


def for_authors(cls):
    """The public methods, less those that follow the comment on what the engine calls."""
    _, _, engine = inspect.getsource(cls).partition("# What the engine calls.")
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("_") and f"def {name}(" not in engine:
            yield f"{cls.__name__}.{name}", method


PUBLIC = {name: getattr(grader, name) for name in grader.__all__}
for owner in (Assignment, File, Part):
    PUBLIC.update(for_authors(owner))


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_has_an_example(name):
    assert re.search(r"^\s*Example:\n +\S", PUBLIC[name].__doc__ or "", re.M)
