"""A result as one self-contained page."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from grader.report import wording
from grader.report.outline import outline
from grader.result import Result

if TYPE_CHECKING:
    from jinja2 import Template

MAX_PAGE_BYTES = 2_000_000
FIGURE_BYTES = 1_200_000
DETAIL_BYTES = 500_000


class _Room:
    """A share of the page. Called around a block, it gives the block if that still fits."""

    def __init__(self, size: int) -> None:
        self._left = size

    def __call__(self, caller: Callable[[], str]) -> str:
        block = caller()
        size = len(block.encode())
        if size > self._left:
            return "Left out to keep this page small; result.json has it."
        self._left -= size
        return block


def warm_up() -> None:
    """Do the importing and compiling now, such as while waiting for a worker."""
    _template()


def render_html(result: Result) -> str:
    page = _render(result, brief=False)
    return page if len(page.encode()) < MAX_PAGE_BYTES else _render(result, brief=True)


def _render(result: Result, *, brief: bool) -> str:
    return _template().render(
        result=result,
        outline=outline(result),
        brief=brief,
        new_id=itertools.count().__next__,
        figure_room=_Room(FIGURE_BYTES),
        detail_room=_Room(DETAIL_BYTES),
    )


@cache
def _template() -> Template:
    # Jinja is the slowest import here, and those who want only text need none of these.
    from grader.report.highlight import highlight
    from grader.report.regions import draw_regions
    from grader.report.templating import environment

    tools = {"wording": wording, "highlight": highlight, "draw_regions": draw_regions}
    return environment().get_template("report/templates/report.html", globals=tools)
