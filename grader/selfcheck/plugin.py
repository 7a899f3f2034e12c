"""The self-check under pytest: one test for each check.

The verdicts come from a worker, as at grading, so a loop that never ends costs one test. For a
debugger, the case that failed is then repeated in pytest's own process.
"""

from __future__ import annotations

import sys
from bdb import BdbQuit
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext, suppress
from typing import Any

import pytest

from grader.errors import UsageError
from grader.judge import Judge
from grader.report import render_item_text
from grader.report.wording import cause
from grader.rubric.checks import Check
from grader.sandbox.portable import PortableSandbox
from grader.selfcheck.debugger import Replay
from grader.selfcheck.kit import Kit

_KIT = pytest.StashKey[Kit]()
_REPLAY = pytest.StashKey[Replay]()
_POST_MORTEM = pytest.StashKey[Any]()


def pytest_configure(config: pytest.Config) -> None:
    # With --pdb, pytest's own debugger would open in this file.
    if config.getoption("usepdb"):
        config.stash[_POST_MORTEM] = config.pluginmanager.unregister(name="pdbinvoke")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "public_check" not in metafunc.fixturenames:
        return
    try:
        kit = metafunc.config.stash[_KIT] = Kit(metafunc.definition.path.parent)
    except UsageError as error:
        pytest.fail(str(error), pytrace=False)
    checks = [check for check in kit.assignment.checks if check.style != "prose"]
    metafunc.parametrize("public_check", checks, ids=lambda check: check.id)


@pytest.fixture(scope="session")
def verify(pytestconfig: pytest.Config) -> Iterator[Callable[[Check, pytest.Item], None]]:
    """Gives the function that passes, fails or skips the running test for a check."""
    kit = pytestconfig.stash[_KIT]
    try:
        submission = kit.read(kit.work())
    except UsageError as error:
        pytest.exit(str(error), 2)
    program = kit.assignment.program(submission.files)
    editor = sys.modules.get("pydevd")  # the debugger of VS Code and of PyCharm
    # It would attach to the workers too, which have time limits.
    sparing_workers = getattr(editor, "skip_subprocess_arg_patch", nullcontext)

    def verdict(check: Check, test: pytest.Item) -> None:
        item = judge.item(explainer, check)
        trial = explainer.trials.already_run(check)
        definition = explainer.trials.outline.definitions.get(check.target)
        if (
            trial
            and trial.table
            and (definition is None or definition.listing.language == "python")
        ):
            test.stash[_REPLAY] = Replay(kit.folder, program, trial)
            if editor:
                with suppress(Exception):
                    test.stash[_REPLAY].run()
        if item.status == "pending":
            pytest.skip(f"{item.message} {cause(item)}".strip())
        if item.status != "passed":
            pytest.fail(render_item_text(item), pytrace=False)

    with sparing_workers(), closing(PortableSandbox()) as sandbox:
        judge = Judge(kit.assignment, sandbox, kit.store)
        with judge.examine(submission) as explainer:
            yield verdict


@pytest.hookimpl(trylast=True)
def pytest_exception_interact(
    node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any], report: pytest.TestReport
) -> None:
    """Runs after a failure, once pytest-timeout has stopped its clock."""
    replay, post_mortem = node.stash.get(_REPLAY, None), node.config.stash.get(_POST_MORTEM, None)
    if replay is None:
        if post_mortem and "public_check" not in getattr(node, "fixturenames", ()):
            post_mortem.pytest_exception_interact(node=node, call=call, report=report)
        return
    try:
        if replay.met_breakpoint:
            print(f"\n\n{node.name}: running to your breakpoint.")
            replay.debug(step_in=False)
        elif post_mortem:
            print(f"\n\n{node.name}: {report.longreprtext}\n")
            replay.debug(step_in=True)
    except BdbQuit:
        pytest.exit("You left the debugger.", 1)


def pytest_terminal_summary(
    terminalreporter: pytest.TerminalReporter, config: pytest.Config
) -> None:
    for note in config.stash[_KIT].version_notes() if _KIT in config.stash else ():
        terminalreporter.write_line(f"Note: {note}", yellow=True)
