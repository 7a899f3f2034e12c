"""A recipe that is written as the shapes of its arguments."""

from __future__ import annotations

import inspect
import keyword
import re
from collections.abc import Callable, Mapping
from importlib import import_module
from itertools import count
from typing import Any

import numpy as np

from grader.errors import AssignmentError, GraderError
from grader.rubric.recipes import Recipe, assume
from grader.values.compare import digest

_KINDS = ("0/1", "positive", "fractions", "probabilities", "mask")
_TERM = r"(?:[A-Za-z_]\w*|[1-9]\d*)"
_SIZE = re.compile(rf"{_TERM}(?:(?:[-+*]|//){_TERM})*", re.ASCII)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_MOST_FIRST_SIZE = 40  # where the search for distinct sizes gives up


class ArgumentShape:
    """One argument: `"n d"`, `"n: below k"` or `"= k"`."""

    def __init__(self, argument: str, text: str) -> None:
        sizes, _, kind = (each.strip() for each in text.partition(":"))
        self.bound = ""  # the size that labels are below, or that is passed itself
        if sizes.startswith("=") and not kind:
            sizes, kind, self.bound = "", "size", sizes[1:].strip()
        elif not kind and (sizes in _KINDS or sizes.startswith("below ")):
            sizes, kind = "", sizes
        if kind.startswith("below "):
            kind, self.bound = "below", kind.removeprefix("below ").strip()
        self.kind, self.axes = kind, sizes.split()
        self.sizes = [*self.axes, *([self.bound] if kind in ("below", "size") else [])]
        if kind not in ("", "below", "size", *_KINDS) or not all(map(_SIZE.fullmatch, self.sizes)):
            raise AssignmentError(
                f'{argument}={text!r} is not a shape such as "n d+1" or "n: below k". '
                f"After the colon may come `below k`, {', '.join(f'`{k}`' for k in _KINDS)}"
            )

    def draw(self, rng: np.random.Generator, sizes: Mapping[str, Any]) -> Any:
        """An array, or a plain number if it has no axes."""
        if any(_value(size, sizes) < 1 for size in self.sizes):
            raise GraderError(f"one of the sizes {', '.join(self.sizes)} is below 1 for {sizes}")
        shape = tuple(_value(axis, sizes) for axis in self.axes)
        match self.kind:
            case "size":
                return _value(self.bound, sizes)
            case "below":
                numbers = _labels(rng, shape, _value(self.bound, sizes))
            case "0/1":
                numbers = _labels(rng, shape, 2).astype(float)
            case "mask":
                numbers = _mask(rng, shape)
            case "positive":
                numbers = _untied(rng, rng.uniform(0.2, 3, shape))
            case "fractions":
                numbers = _untied(rng, rng.uniform(0.05, 0.95, shape))
            case "probabilities":
                numbers = _probabilities(rng, shape)
            case _:
                numbers = _untied(rng, rng.normal(size=shape))
        return numbers if shape else numbers.item()


class ShapeRecipe(Recipe):
    """It knows its arguments' names, and the sizes along their axes."""

    shapes: dict[str, list[str]]


def arrays(
    *,
    handout: Mapping[str, Any] | None = None,
    tensors: bool = False,
    where: Callable[..., object] | None = None,
    **arguments: Any,
) -> Recipe:
    """A recipe that gives these arguments, in this order.

    A string is a shape, of normal numbers unless it goes on with `: below k`, `: 0/1`,
    `: positive`, `: fractions`, `: probabilities` or `: mask`. `"= k"` is the size k itself.
    A list or a range is a choice, simplest first, and anything else is passed as it is. A keyword
    that a shape uses as a size gives that size's values, and is no argument.

    `handout` is as for `recipe`. With `tensors`, the arrays are PyTorch's, with floats as float32.
    A case is drawn again unless `where(*arguments)` holds.

    Example:
        examples = arrays(X="n d", y="n: below k", W="d+1 k", rate=[0.1, 0.5], n=range(3, 25))
    """
    shapes = {
        name: ArgumentShape(name, text) for name, text in arguments.items() if isinstance(text, str)
    }
    expressions = list(dict.fromkeys(size for shape in shapes.values() for size in shape.sizes))
    letters = list(dict.fromkeys(_NAME.findall(" ".join(expressions))))
    sizes = {n: _sizes(n, arguments[n]) for n in letters if n in arguments and n not in shapes}
    passed = {name: value for name, value in arguments.items() if name not in sizes}
    choices = {name: value for name, value in passed.items() if isinstance(value, list | range)}
    for name in (*letters, *choices):
        if name in letters and name not in sizes and not re.fullmatch(r"[A-Za-z]\d*", name):
            raise AssignmentError(
                f"the size {name} is more than a letter, so it needs values, as in "
                f"`{name}=range(2, 6)`. To pass the string itself, write `[{name!r}]`"
            )
        if name in ("rng", "reference") or keyword.iskeyword(name):
            raise AssignmentError(f"a size or a choice of `arrays` cannot be called {name}")
    rank = max((len(shape.axes) for shape in shapes.values()), default=0)
    sizes = _with_defaults(sizes, letters, expressions, spread=7 if rank <= 2 else 3)
    is_random = bool(shapes or choices)
    names = ["rng"] * is_random + [*letters, *choices]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(name, kind) for name in names])

    def build(*positional: Any, **named: Any) -> tuple[Any, ...]:
        given = signature.bind(*positional, **named).arguments
        rng: Any = given.pop("rng", None)
        args = [
            shapes[name].draw(rng, given) if name in shapes else given.get(name, value)
            for name, value in passed.items()
        ]
        if tensors:
            args = list(map(_as_tensor, args))
        assume(where is None or where(*args))
        return tuple(args)

    # The name seeds the cases, so it must be the same in every process.
    written = [(name, _spelling(value)) for name, value in arguments.items()]
    options = dict(handout or {}), tensors, where is not None
    build.__name__ = f"arrays_{digest(written, options).hex()[:6]}"
    build.__signature__ = signature  # type: ignore[attr-defined]
    made = ShapeRecipe(build, {name: sizes[name] for name in letters} | choices, handout or {})
    made.shapes = {name: shapes[name].axes if name in shapes else [] for name in passed}
    return made


def _value(size: str, sizes: Mapping[str, Any]) -> int:
    return int(eval(size, {"__builtins__": {}}, sizes))  # `_SIZE` admits only arithmetic


def _sizes(name: str, values: Any) -> list[int]:
    listed = list(values) if isinstance(values, list | tuple | range) else [values]
    if not listed or not all(isinstance(n, int | np.integer) and n > 0 for n in listed):
        raise AssignmentError(f"{name} is a size, so its values are whole numbers above 0")
    return listed


def _with_defaults(
    sizes: dict[str, list[int]], letters: list[str], expressions: list[str], spread: int
) -> dict[str, list[int]]:
    """Each other letter starts as low as it can with no two axes equal, so a transpose shows."""
    first = {name: values[0] for name, values in sizes.items()}

    def flaws(trial: dict[str, int]) -> int:
        known = (e for e in expressions if set(_NAME.findall(e)) <= set(trial))
        lengths = {e: _value(e, trial) for e in (*known, *trial)}
        too_short = sum(n < 2 for size, n in lengths.items() if not size.isdigit())
        return len(lengths) - len(set(lengths.values())) + too_short

    for place, letter in enumerate(letters):
        if letter not in first:
            starts = range(2 if place else 3, _MOST_FIRST_SIZE)
            first[letter] = min(starts, key=lambda n: flaws(first | {letter: n}))
    return {n: sizes.get(n) or list(range(first[n], first[n] + spread)) for n in letters}


def _untied(rng: np.random.Generator, drawn: Any) -> Any:
    """Round numbers repeat, and right solutions may break a tie in different ways."""
    numbers = np.array(drawn, dtype=float)
    flat = numbers.reshape(-1)
    for digits in count(3):
        order = flat.argsort(kind="stable")
        repeats = np.sort(order[1:][flat[order[1:]] == flat[order[:-1]]])
        if not repeats.size:
            break
        flat[repeats] = np.round(flat[repeats] + 0.04 * rng.random(repeats.size), digits)
    return numbers


def _labels(rng: np.random.Generator, shape: tuple[int, ...], classes: int) -> Any:
    """Every class occurs if there is room for that."""
    size = int(np.prod(shape))
    labels = rng.integers(classes, size=size)
    if size >= classes:
        labels[:classes] = np.arange(classes)
    return rng.permutation(labels).reshape(shape)


def _mask(rng: np.random.Generator, shape: tuple[int, ...]) -> Any:
    """Each row has a True and a False, so that masking leaves something, whichever way it goes."""
    rows = _labels(rng, shape, 2).astype(bool)
    if not shape or shape[-1] == 1:
        return rows
    rows[..., 0], rows[..., 1] = True, False
    return rng.permuted(rows, axis=-1)


def _probabilities(rng: np.random.Generator, shape: tuple[int, ...]) -> Any:
    """They sum to 1 along the last axis that is not a column's."""
    weights = _untied(rng, rng.uniform(0.05, 0.95, shape))
    axes = [axis for axis, length in enumerate(shape) if length > 1]
    return weights / weights.sum(axis=axes[-1], keepdims=True) if axes else weights


def _as_tensor(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    try:
        torch = import_module("torch")
    except ImportError:
        raise GraderError("`tensors=True` needs PyTorch, which is not installed") from None
    return torch.tensor(value.astype(np.float32) if value.dtype.kind == "f" else value)


def _spelling(value: Any) -> Any:
    """The value, with a name in place of whatever would be spelt by its address."""
    if isinstance(value, dict):
        return _spelling(list(value.items()))
    if isinstance(value, list | tuple | range):
        return [_spelling(each) for each in value]
    is_array = isinstance(value, np.ndarray) and value.dtype.kind != "O"
    if is_array or value is None or isinstance(value, str | int | float):
        return value
    return getattr(value, "__name__", type(value).__name__)
