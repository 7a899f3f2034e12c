"""Autolab: runs `make` as an ordinary user, shows all output, and takes its last line as scores."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path

from grader.platforms.platform import (
    ARCHIVE,
    LAUNCHER,
    SETUP,
    Job,
    Output,
    Parts,
    Platform,
    TestEntry,
    is_prose,
    rows,
    tarred,
    total,
)
from grader.report import render_text, wording
from grader.result import Result

TAR = "autograde.tar"
MAKEFILE = f"""\
# Nothing may be printed after the scores, not even by make.
MAKEFLAGS += --no-print-directory
.PHONY: grade
grade:
\t@tar -xf {TAR} && sh {LAUNCHER}
"""


class Autolab(Platform):
    seconds = 180
    own_files = ("Makefile", TAR, LAUNCHER, ARCHIVE)

    def files(self, job: Job, parts: Parts) -> dict[str, bytes]:
        return {
            "autograde-Makefile": MAKEFILE.encode(),
            TAR: tarred({LAUNCHER: parts.launcher, ARCHIVE: parts.archive}),
            "Dockerfile": (Path(__file__).parent / "templates" / "autolab.Dockerfile").read_bytes(),
            SETUP: parts.setup,
        }

    def steps(self, job: Job) -> Iterator[str]:
        image = f"grader-{job.blank.assignment}".lower()
        yield (
            "Tango's stock image has no suitable Python. On its Docker host, which needs Linux "
            f"with Landlock, build one from Dockerfile and {SETUP}:\n"
            f"  docker build --tag {image} ."
        )
        yield (
            f"In the assessment's autograder settings, name the image {image}, allow "
            f"{job.seconds} seconds, and upload autograde-Makefile and {TAR}."
        )
        yield "Set the hand-in file's name to handin.zip, and the late penalty as you wish."
        if job.visibility != "visible":
            yield "Turn off the release of scores: Autolab cannot hide single checks."
        problems = _problems(job.blank)
        width = max(map(len, problems), default=0)
        lines = ["Add these problems, with exactly these names:"]
        for name, group in problems.items():
            points = total(row.item.max_score for row in group)
            remarks = [wording.points(points)]
            remarks += ["optional"] * (points > total(row.max_score for row in group))
            remarks += ["marked by staff"] * is_prose(group[0].item)
            lines.append(f"  {name:<{width}}  {', '.join(remarks)}")
        yield "\n".join(lines)

    def output(self, job: Job, result: Result) -> Output:
        alike: dict[str, list[str]] = {}
        for row in rows(result):
            if row.item.status != "passed" and not is_prose(row.item):
                alike.setdefault(row.text, []).append(row.name)
        details = [
            "\n".join([*names, textwrap.indent(text, "    ")]) for text, names in alike.items()
        ]
        # Autolab also reads the last line but one as JSON, so that must never be a student's.
        last = f"Scores; a problem that is still to be marked has none:\n{_scores(result)}\n"
        return Output(stdout="\n\n".join([render_text(result), *details, last]))


def _problems(result: Result) -> dict[str, list[TestEntry]]:
    """One for each question. Its prose is another, so that a regrade keeps the staff's marks."""
    problems: dict[str, list[TestEntry]] = {}
    for row in rows(result):
        if row.counts:
            name = f"Q{row.item.question}" + " written" * is_prose(row.item)
            problems.setdefault(name, []).append(row)
    return problems


def _scores(result: Result) -> str:
    problems = _problems(result)
    scores: dict[str, float | None] = {}
    for name, group in problems.items():
        earned = total(row.score for row in group)
        if earned or not any(row.is_pending for row in group):
            scores[name] = earned
    if not scores:  # an empty object would give every problem a zero
        automatic = [name for name, group in problems.items() if not is_prose(group[0].item)]
        scores = dict.fromkeys(automatic or problems)
    # Autolab quotes any word that a colon follows, even inside a string.
    names = {name: json.dumps(name).replace(":", r"\u003a") for name in scores}
    pairs = ", ".join(f"{names[name]}: {json.dumps(score)}" for name, score in scores.items())
    return f'{{"scores": {{{pairs}}}}}'
