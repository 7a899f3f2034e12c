"""Turns an exception that a program raised into a fault that its author can read."""

from __future__ import annotations

import errno
import inspect
import re
import sys
import traceback
from collections import ChainMap
from types import FrameType
from typing import Any, TypeGuard

import msgspec
import numpy as np

from grader.languages.python.loading import Loader, Unavailable
from grader.languages.python.loading.faults import Refused, Unprovided, chain, explain
from grader.languages.python.surroundings.downloads import refusals
from grader.program import Cause, Fault
from grader.result import Frame
from grader.sandbox.wire import MAX_FRAMES, MAX_TEXT
from grader.values.kinds import listed_as
from grader.values.packing import Unsendable, valid_text

_CONFINED = (
    "While it is graded, your code can use only the files in its own folder, "
    "and cannot use the network or start other processes."
)
_ADVICE = {
    errno.EPERM: _CONFINED,
    errno.EACCES: _CONFINED,
    errno.EFBIG: "Your code wrote a larger file than grading allows.",
}
_CAUSES: list[tuple[Any, Cause]] = [
    (NameError | ImportError, "name"),
    (KeyError, "key"),
    (FileNotFoundError, "file"),
]
#: Libraries that draw without matplotlib.
_OTHER_PLOTTERS = ("altair", "bokeh", "holoviews", "plotly", "pygal", "turtle")


def describe(exception: BaseException, loader: Loader) -> Fault:
    if isinstance(exception, Unavailable):
        fault = exception.fault
        return fault if fault.ends_worker else msgspec.structs.replace(fault, cause="name")
    frames = _frames(exception, loader)
    if isinstance(exception, NotImplementedError) and _raised_by_program(exception, loader):
        name = f"`{frames[-1].function}`" if frames[-1].function else "This"
        return Fault("missing", f"{name} is not implemented yet ({frames[-1].place}).", frames)
    if isinstance(exception, MemoryError):
        return Fault("crashed", "Your code ran out of memory.", frames, "memory")
    # A library or the program itself may have put another error in the place of a refusal.
    exception = next(
        (each for each in (*chain(exception), *refusals) if isinstance(each, Unprovided)), exception
    )
    if isinstance(exception, SystemExit | ImportError | RuntimeError):
        missing = (each for each in chain(exception) if isinstance(each, ModuleNotFoundError))
        exception = next(missing, exception)  # as after `except ImportError: exit("Install it")`
    message = valid_text(_message(exception)[:MAX_TEXT])
    cause = _cause(exception, frames, loader)
    library = str(getattr(exception, "name", "")) if cause == "library" else ""
    return Fault("error", message, frames, cause, library)


def require_readable_figures() -> None:
    """For a call that was to draw, and has left nothing on a figure of matplotlib's."""
    if name := next((each for each in _OTHER_PLOTTERS if each in sys.modules), None):
        raise Unprovided("figure", f"It uses {name}, whose figures the grader cannot read.")


def _cause(exception: BaseException, frames: list[Frame], loader: Loader) -> Cause | None:
    from grader.languages.python.loading.legacy import removals

    if isinstance(exception, Unprovided | Refused):
        return exception.cause
    if isinstance(exception, OSError) and exception.errno == errno.EDQUOT:
        return "file"  # unlike a full disk, a user's quota is something that the judge cannot see
    if removals.explain(exception):
        return "removed"
    if isinstance(exception, ModuleNotFoundError) and loader.lacks(str(exception.name)):
        return "library"
    if not frames and _is_misfit(exception):
        return "arguments"
    return next((cause for types, cause in _CAUSES if isinstance(exception, types)), None)


def _is_misfit(exception: BaseException) -> bool:
    """Whether a call did not fit its parameters, or an object of the program's lacks an attribute.

    A driver or a library may raise the same types on a wrong value, such as None.
    """
    if type(exception) is AttributeError:
        return not listed_as(type(exception.obj))
    is_signature = re.search(r"\(\) (takes|missing|got) ", str(exception)) is not None
    return type(exception) is TypeError and is_signature


def _message(exception: BaseException) -> str:
    if isinstance(exception, Unsendable):
        return f"The value that your code gave {exception}, so it cannot be checked."
    message = explain(exception)
    if isinstance(exception, RecursionError):
        return f"{message}. A function keeps calling itself and never reaches a base case."
    if isinstance(exception, OSError) and exception.errno in _ADVICE:
        return f"{message}. {_ADVICE[exception.errno]}"
    return message


def _raised_by_program(exception: BaseException, loader: Loader) -> bool:
    """A library's NotImplementedError is an error like any other."""
    *_, (frame, line) = traceback.walk_tb(exception.__traceback__)
    return _locate(frame, line, loader) is not None


def _locate(frame: FrameType, line: int, loader: Loader) -> Frame | None:
    return loader.frame(frame.f_code.co_filename, line or 1, frame.f_code.co_name)


def _frames(exception: BaseException, loader: Loader) -> list[Frame]:
    """Each line once, however often recursion passed through it."""
    places = {
        (frame.f_code, line): frame for frame, line in traceback.walk_tb(exception.__traceback__)
    }
    frames = []
    for (_, line), live in places.items():
        if frame := _locate(live, line, loader):
            frames.append(msgspec.structs.replace(frame, shapes=_shapes(frame.text, live)))
    return frames[-MAX_FRAMES:]


def _shapes(line: str, frame: FrameType) -> dict[str, str]:
    """Looks names up, `self.W` too, without running any of the program's code."""
    scope = ChainMap(dict(frame.f_locals), frame.f_globals)
    shapes = {}
    for name, attribute in re.findall(r"(?<![\w.])([^\W\d]\w*)(?:\.(\w+))?", line.split("#")[0]):
        value = scope.get(name)
        if attribute and not _has_shape(value):
            name, value = f"{name}.{attribute}", inspect.getattr_static(value, attribute, None)
        if _has_shape(value):
            shapes[name] = str(tuple(value.shape))
    return shapes


def _has_shape(value: Any) -> TypeGuard[np.ndarray[Any, Any]]:
    shaped = ("numpy.ndarray", "torch.Tensor", "pandas.DataFrame", "pandas.Series")
    return listed_as(type(value)) in shaped
