"""Hypothesis's strategies as a recipe.

What Hypothesis draws for a seed changes with its version and with the installed modules. So it
draws once, when the rubric is first loaded, and the cases are kept in a file beside the rubric.
"""

from __future__ import annotations

import ast
import inspect
import pickle
import random
import sys
import tempfile
import tokenize
import warnings
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.errors import AssignmentError, GraderError, UsageError
from grader.files import write_atomically
from grader.rubric.recipes import Case, Recipe

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

FROZEN = "frozen"
SMALLEST = 5  # cases that grading always has, since a strategy's edge cases are among them

_MODULES = {
    "st": "hypothesis.strategies",
    "npst": "hypothesis.extra.numpy",
    "pdst": "hypothesis.extra.pandas",
}


def drawn_from(*strategies: SearchStrategy[Any] | Callable[..., Any], count: int = 500) -> Recipe:
    """A recipe from Hypothesis's strategies, one for each argument.

    The first load of the rubric draws `count` cases into `frozen/` beside it. Keep that folder
    with the rubric: marks then repeat on any machine. Changing the call draws them anew.

    In place of the strategies, give one function that returns them, and grading does without
    Hypothesis. It may take `st`, `npst` and `pdst`: the plain, NumPy and pandas strategies.

    Example:
        texts = drawn_from(lambda st: (st.text("ab "), st.integers(1, 3)))
        part.matches("ngrams", texts, points=2)
    """
    if not (strategies and isinstance(count, int) and count > 0):
        raise AssignmentError("`drawn_from` needs a strategy, and a `count` of 1 or more")
    caller = sys._getframe(1)
    source = Path(caller.f_code.co_filename)
    name, key = _identity(caller, source)
    path = source.with_name(FROZEN) / f"{key}.bin"
    marking = source.with_name("marking.py")  # a kit has none, and has its cases in its key
    if marking.exists() and not path.exists():
        seed = int(sha256(key.encode() + marking.read_bytes()).hexdigest(), 16)
        _freeze(_draw(strategies, count, seed), path)
    return _FrozenRecipe(name, path)


class _FrozenRecipe(Recipe):
    def __init__(self, name: str, path: Path) -> None:
        def build(rng: np.random.Generator) -> tuple[Any, ...]:
            return self._args(int(rng.integers(len(self._pool))))

        build.__name__ = name
        super().__init__(build, {}, {})
        self._path = path

    @cached_property
    def _pool(self) -> list[bytes]:
        """Smallest first. The file is the staff's own, and as trusted as the rubric."""
        try:
            return list(pickle.loads(zlib.decompress(self._path.read_bytes())))
        except (OSError, zlib.error) as error:
            raise GraderError(f"{FROZEN}/{self._path.name} cannot be read") from error

    def _args(self, place: int) -> tuple[Any, ...]:
        return tuple(pickle.loads(self._pool[place % len(self._pool)]))

    def cases(self, seed: str, reference: Callable[[], Any]) -> Iterator[Case]:
        """No case repeats until all have been used. A kit takes those that grading leaves."""
        chooser, places = random.Random(f"{seed}/{self.name}"), range(len(self._pool))
        order = [*places[:SMALLEST], *sorted(places[SMALLEST:], key=lambda _: chooser.random())]
        while True:
            yield from (Case({}, self._args(place), chooser.getrandbits(31)) for place in order)

    def round_case(
        self, parameters: dict[str, Any], seed: int, reference: Callable[[], Any]
    ) -> Case:
        return Case({}, self._args(seed), seed)


def _identity(caller: FrameType, source: Path) -> tuple[str, str]:
    """A name for the recipe, and a digest of the call and of all that it uses.

    The digest names the file, so a release that changed it would change the marks.
    """
    with tokenize.open(source) as file:
        tree = ast.parse(file.read())
    around = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and node.lineno <= caller.f_lineno <= (node.end_lineno or 0)
    ]
    calls = [
        node
        for node in ast.walk(around[-1])
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("drawn_from")
    ]
    if len(calls) != 1:
        raise AssignmentError("call `drawn_from` by that name, and once in a statement")
    used: list[ast.AST] = [calls[0]]
    values = {}
    varying = {*caller.f_code.co_varnames, *caller.f_code.co_cellvars}
    for loop in (each for each in around if isinstance(each, ast.For)):
        names = (node for node in ast.walk(loop) if isinstance(node, ast.Name))
        varying |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    varying -= {node.arg for node in ast.walk(calls[0]) if isinstance(node, ast.arg)}
    for node in used:  # grows as it goes
        for name in (each.id for each in ast.walk(node) if isinstance(each, ast.Name)):
            used += [each for each in tree.body if name in _defined(each) and each not in used]
            value = caller.f_locals.get(name, caller.f_globals.get(name, ...))
            if _is_literal(value):
                values[name] = value
            elif name in varying and name in caller.f_locals:
                raise AssignmentError(
                    f"`drawn_from` cannot tell when `{name}` changes. Of a loop's or a function's "
                    "variables, it can use only numbers, strings, and lists or tuples of them"
                )
    described = repr((sorted(map(_spelling, used)), sorted(values.items())))
    key = sha256(described.encode()).hexdigest()[:16]
    return next(iter(_defined(around[-1])), f"drawn_{key[:4]}"), key


def _is_literal(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_literal, value))
    return value is None or type(value) in (bool, int, float, str, range)


def _spelling(root: ast.AST) -> str:
    """Layout and comments do not count. `ast.dump` would differ between versions of Python."""
    words = []
    for node in ast.walk(root):
        fields = (getattr(node, field, None) for field in ("id", "attr", "arg", "value"))
        own = [each for each in fields if each is not None and not isinstance(each, ast.AST)]
        words.append((type(node).__name__, own, len(list(ast.iter_child_nodes(node)))))
    return repr(words)


def _defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Assign):
        return [n.id for t in statement.targets for n in ast.walk(t) if isinstance(n, ast.Name)]
    return [statement.name] if isinstance(statement, ast.FunctionDef) else []


def _draw(strategies: tuple[Any, ...], count: int, seed: int) -> list[tuple[Any, ...]]:
    with tempfile.TemporaryDirectory() as home, warnings.catch_warnings():
        import hypothesis

        hypothesis.configuration.set_hypothesis_home_dir(home)  # or it writes in the user's folder
        warnings.simplefilter("ignore")
        if len(strategies) == 1 and inspect.isfunction(make := strategies[0]):
            wanted = inspect.signature(make).parameters
            if unknown := set(wanted) - set(_MODULES):
                raise AssignmentError(
                    f"`drawn_from` gives {', '.join(_MODULES)}, not {min(unknown)}"
                )
            made = make(**{name: import_module(_MODULES[name]) for name in wanted})
            strategies = made if isinstance(made, tuple) else (made,)
        if not all(isinstance(each, hypothesis.strategies.SearchStrategy) for each in strategies):
            raise AssignmentError("`drawn_from` takes Hypothesis's strategies, such as `st.text()`")
        found: list[tuple[Any, ...]] = []

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=count,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(hypothesis.strategies.tuples(*strategies))
        def collect(args: tuple[Any, ...]) -> None:
            found.append(args)

        collect()
    return found


def _freeze(cases: list[tuple[Any, ...]], path: Path) -> None:
    try:
        pool = sorted(dict.fromkeys(pickle.dumps(case, 4) for case in cases), key=len)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise AssignmentError(f"`drawn_from` can keep only data: {error}") from None
    try:
        write_atomically(path, zlib.compress(pickle.dumps(pool, 4)))
    except UsageError as error:
        raise AssignmentError(f"{error} Load the assignment once where it can be.") from None
    print(f"Drew {len(pool)} cases into {path}. Keep it with the rubric.", file=sys.stderr)
