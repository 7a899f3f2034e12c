"""Bundles for grading platforms. A new platform is one module and one line here."""

from __future__ import annotations

from grader.platforms.autolab import Autolab
from grader.platforms.gradescope import Gradescope
from grader.platforms.markus import MarkUs
from grader.platforms.platform import Platform

PLATFORMS: dict[str, Platform] = {
    "gradescope": Gradescope(),
    "autolab": Autolab(),
    "markus": MarkUs(),
}
