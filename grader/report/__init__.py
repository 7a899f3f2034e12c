"""A `Result` as a page, as text and on disk."""

from __future__ import annotations

from pathlib import Path

from grader.files import write_atomically
from grader.report.page import render_html, warm_up
from grader.report.text import render_item_text, render_text
from grader.result import Result

__all__ = ["render_html", "render_item_text", "render_text", "warm_up", "write_reports"]


def write_reports(result: Result, folder: Path, *, prefix: str = "") -> Path:
    """Write `result.json` and `report.html`, and return the page's path."""
    page = folder / f"{prefix}report.html"
    write_atomically(folder / f"{prefix}result.json", result.to_json())
    write_atomically(page, render_html(result).encode())
    return page
