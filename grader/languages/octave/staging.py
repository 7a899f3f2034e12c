"""Lays a program out for Octave, and maps places in that layout back to the student's files.

The student's files become private functions, so one that is named like a built-in shadows it for
the student's code alone. Each graded function is reached through a wrapper, where stand-ins and
watching take effect.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from grader.languages.octave.finding import OctaveFinder
from grader.languages.octave.installation import HOME, interpreter
from grader.languages.octave.outlining import outline
from grader.languages.octave.source import NOT_IMPLEMENTED, MFile, MFunction
from grader.program import Fault, Place, Program
from grader.result import Frame

_OWN = "own__"  # before the name of a graded function's file, since its wrapper has the plain name
_PRIVATE = re.compile(r"/program/private/(\w+)\.m$")
_PARSE_ERROR = re.compile(r"parse error near line (\d{1,9}) of file (.*)\n\s*(.*)")
_WHERE = re.compile(r" near line \d+, column \d+")

_WRAPPER = """function varargout = {spelling} (varargin)
  own = @(varargin) {own} (varargin{{:}});
  varargout = grader_intercept ("{name}", own, varargin, nargout, {outputs});
end
"""
_WRAPPER_USES = ("grader_intercept", "nargout")  # a wrapper sees the private functions too
_FUNCTION = "function varargout = {} (varargin)\n  {}\nend\n"
# There is no screen, keyboard or shell. A plot made along the way must not cost the result.
_REPLACED = {
    "varargout = num2cell (ones (1, nargout));": (
        "axis bar box clc clf close colorbar contour drawnow figure gca gcf grid hold imagesc "
        "legend line loglog pause plot plot3 print saveas scatter semilogx semilogy set subplot "
        "text title waitbar xlabel xlim ylabel ylim"
    ),
    'error ("Your code calls `NAME`, but nobody can type while it is graded.");': (
        "input kbhit keyboard yes_or_no"
    ),
    'error ("Your code calls `NAME`, but it cannot start other programs while it is graded.");': (
        "dos exec fork popen popen2 system unix"
    ),
    'error ("Your code calls `NAME`, which ends Octave, instead of returning a value.");': (
        "exit quit"
    ),
    # Closing "all" would close the channel to the judge.
    'varargout = {0}; if (! ischar (varargin{1})) builtin ("fclose", varargin{1}); end': "fclose",
}


class Stage:
    def __init__(self, program: Program) -> None:
        finder = OctaveFinder(program)
        self.outline = outline(finder, program.rules)
        self.outputs = {wanted.name: wanted.outputs for wanted in program.wanted}
        private = {name: f for name, f in finder.helpers.items() if name not in _WRAPPER_USES}
        private |= {_OWN + name: function for name, function in finder.homes.items()}
        self._code: dict[str, MFunction | MFile] = {**finder.spares, **private}
        texts = {
            **_driver(),
            **dict(_wrappers(finder)),
            **{f"program/private/{name}.m": _text(code) for name, code in private.items()},
            **{f"spare/{name}.m": _text(code) for name, code in finder.spares.items()},
        }
        data = {path: content for path, content in program.files.items() if _is_data(path)}
        files = {f"{HOME}/{path}": text.encode() for path, text in texts.items()}
        #: What the worker is given.
        self.program = replace(
            program, files={**data, **files}, given={}, interpreter=interpreter()
        )

    def locate(self, places: Sequence[Place]) -> list[Frame]:
        frames = []
        for file, line, function in places:
            staged = _PRIVATE.search(file.replace("\\", "/"))
            if staged and (code := self._code.get(staged[1])):
                source = code if isinstance(code, MFile) else code.source
                frames.append(source.frame(line, function.rpartition(">")[2].removeprefix(_OWN)))
        return frames

    def fault(self, message: str, places: Sequence[Place]) -> Fault:
        """An error of Octave's, without any trace of this layout."""
        if parse_error := _PARSE_ERROR.match(message):
            line, file, reason = parse_error.groups()
            places = [*places, (file, int(line), "")]
            message = f"Octave cannot parse this file: {reason}"
        message = _WHERE.sub("", message).replace(_OWN, "")
        frames = self.locate(places)
        if message.endswith(NOT_IMPLEMENTED):
            return Fault("missing", f"{message} yet.", frames)
        return Fault("error", message + _advice(message), frames)


def _wrappers(finder: OctaveFinder) -> Iterator[tuple[str, str]]:
    for spelling, wanted in finder.wanted.items():
        name, own = wanted.name, _OWN + wanted.name
        yield (
            f"program/{spelling}.m",
            _WRAPPER.format(spelling=spelling, own=own, name=name, outputs=wanted.outputs),
        )
        if name not in finder.homes:
            body = f'error ("`{name}` {NOT_IMPLEMENTED}");'
            yield f"replaced/{own}.m", _FUNCTION.format(own, body)


@cache
def _driver() -> dict[str, str]:
    files = Path(__file__).with_name("driver").glob("*.m")
    return {
        **{f"driver/{file.name}": file.read_text("utf-8") for file in files},
        **{
            f"replaced/{name}.m": _FUNCTION.format(name, body.replace("NAME", name))
            for body, names in _REPLACED.items()
            for name in names.split()
        },
    }


def _advice(message: str) -> str:
    if message.endswith(("' undefined", "undefined in return list")):
        return ". Is a name misspelt, a file missing, or an output never given a value?"
    return ""


def _text(code: MFunction | MFile) -> str:
    return code.text if isinstance(code, MFile) else code.as_file


def _is_data(path: str) -> bool:
    """In the working folder, any of these would be code that the driver could run into."""
    return not path.endswith((".m", ".oct", ".mex", "PKG_ADD"))
