"""The names that `forbid_calls` takes, and what they lead to."""

from __future__ import annotations

import ast
import builtins
import inspect
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from grader.errors import AssignmentError
from grader.program import Rule

_SHORT_NAMES = {
    "np": "numpy",
    "pd": "pandas",
    "sp": "scipy",
    "plt": "matplotlib.pyplot",
    "F": "torch.nn.functional",
    "nn": "torch.nn",
    "jnp": "jax.numpy",
}


def full_name(name: str) -> str:
    """The whole path of a name such as `np.sort` or `sorted`."""
    root, dot, rest = name.partition(".")
    if root in vars(builtins):
        return f"builtins.{name}"
    return _SHORT_NAMES.get(root, root) + dot + rest


def library_object(path: str) -> Any:
    """What a dotted name leads to among the installed libraries, or None."""
    with warnings.catch_warnings(), suppress(Exception):
        warnings.simplefilter("ignore")  # that an old path is deprecated
        return resolve_name(path)
    return None


def require_real_names(rules: Sequence[Rule], given: Mapping[str, bytes]) -> None:
    """A misspelt name would forbid nothing. This imports the libraries, which a kit may lack."""
    modules = {Path(file).stem: source for file, source in given.items() if file.endswith(".py")}
    for name in (name for rule in rules if rule.kind == "no_calls" for name in rule.names):
        if not isinstance(name, str):
            raise AssignmentError(f'`forbid_calls` takes names such as "numpy.sort", not {name!r}')
        module, _, function = name.partition(".")
        statements = ast.parse(modules.get(module, b"")).body
        if any(getattr(statement, "name", None) == function for statement in statements):
            continue
        found = library_object(full_name(name))
        if inspect.ismodule(found):
            raise AssignmentError(f"{name} is a module: forbid it with `forbid_imports`")
        if not callable(found):
            raise AssignmentError(
                f"`forbid_calls` names {name}, which is no function here. "
                'Give a name such as "numpy.sort", "F.softmax" or "sorted"'
            )
