"""Repeats one case of a check in this process, where a debugger can reach the student's code."""

from __future__ import annotations

import os
import pdb
import sys
from bdb import BdbQuit
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any

import pytest
from msgspec.structs import replace

from grader.judge.explaining.trials import Trial
from grader.judge.running.table import Step
from grader.languages.python.runtime import PythonRuntime
from grader.program import Program
from grader.sandbox.protocol import Reply
from grader.selfcheck.packing import has_breakpoint
from grader.values.containers import mapped
from grader.values.kind import Opaque
from grader.values.packing import plain
from grader.values.shipping import Shipped


class _Debugger(pdb.Pdb):
    """Steps through the student's code only."""

    def __init__(self, is_own: Callable[[FrameType], bool]) -> None:
        super().__init__()
        self._is_own = is_own

    def stop_here(self, frame: FrameType) -> bool:
        return self._is_own(frame) and super().stop_here(frame)


class Replay:
    """The calls of a trial's first failing case, or else of its first case."""

    def __init__(self, folder: Path, program: Program, trial: Trial) -> None:
        self._folder = folder
        self._program = program
        self._target = trial.check.target
        index = [*trial.failures, 0][0]
        self._steps: Sequence[Step] = trial.table.outcomes[index].steps
        problem = trial.problems[index]
        self._fault = problem.fault if problem else None

    @property
    def met_breakpoint(self) -> bool:
        """A worker refuses to start a debugger, and says so."""
        was_refused = self._fault is not None and self._fault.cause in ("keyboard", "debugger")
        return was_refused and any(has_breakpoint(*file) for file in self._program.files.items())

    def run(self, before_target: Callable[[str], None] = lambda name: None) -> None:
        """Raises what the student's code does. `before_target` gets the name of their function."""
        with _working_in(self._folder):
            runtime = PythonRuntime(self._program)
            for step in self._steps:
                call = step.call
                if step.target == self._target:
                    definition = runtime.outline.definitions.get(step.target)
                    before_target((definition and definition.name) or call.name)
                args, kwargs = mapped((call.args, call.kwargs), partial(_at_home, runtime))
                call = replace(call, args=args, kwargs=kwargs, watch=(), required=())
                runtime.kept.begin(call)
                runtime.perform(call, {}, reply := Reply())
                result = (reply.value, reply.arguments) if reply.arguments else reply.value
                plain(result, runtime.kept.keeper(call))  # keeps its objects, as sending it would

    def debug(self, *, step_in: bool) -> None:
        """Stop where the code raises an error. `step_in` stops code that raises none at its top."""
        debugger = _Debugger(self._is_own)
        is_waiting = step_in and (self._fault is None or self._fault.kind in ("timeout", "crashed"))

        def stop_in(name: str) -> None:
            def watch(frame: FrameType, event: str, arg: Any) -> None:
                nonlocal is_waiting
                if event == "call" and frame.f_code.co_name == name and self._is_own(frame):
                    sys.setprofile(None)
                    is_waiting = False
                    debugger.set_trace(frame)

            if is_waiting:
                sys.setprofile(watch)

        with _working_in(self._folder):
            try:
                self.run(stop_in)
            except (BdbQuit, pytest.exit.Exception):
                raise
            except Exception as error:
                sys.settrace(None)
                if traceback := self._own_part(error.__traceback__):
                    debugger.reset()
                    debugger.interaction(None, traceback)
            finally:
                sys.setprofile(None)
                sys.settrace(None)
        if getattr(debugger, "quitting", False):
            raise BdbQuit

    def _is_own(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename in self._program.files

    def _own_part(self, traceback: TracebackType | None) -> TracebackType | None:
        """The student's frames alone, so that the debugger opens on their line, not NumPy's."""
        if traceback is None:
            return None
        rest = self._own_part(traceback.tb_next)
        if not self._is_own(traceback.tb_frame):
            return rest
        return TracebackType(rest, traceback.tb_frame, traceback.tb_lasti, traceback.tb_lineno)


def _at_home(runtime: PythonRuntime, value: Any, path: str) -> Any:
    """An argument as a worker would have it. It is a copy, since the code may change it."""
    if type(value) is Opaque:
        return runtime.kept.find(value)
    if isinstance(value, Shipped):
        return value.function
    if type(value) in (list, tuple, dict):
        return type(value)(mapped(value, lambda v, p: _at_home(runtime, v, p) if p else v))
    return value if callable(value) else deepcopy(value)


@contextmanager
def _working_in(folder: Path) -> Iterator[None]:
    """The code's file names are relative to the kit, and so are its data files."""
    previous = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(previous)
