"""Moodle: `Full Name_123_assignsubmission_file`, as a folder or before each file's name."""

from __future__ import annotations

import re
from collections.abc import Collection

from grader.classroom.lms.layouts.tree import HandIn, Tree
from grader.classroom.roster import Student

# The default team has no number.
_NAME = re.compile(r"([^/]*?)(?:_(\d+))?_+assignsubmission_[a-z]+_?/?(.*)", re.S)


def recognises(tree: Tree) -> bool:
    return any(map(_NAME.fullmatch, tree))


def hand_ins(tree: Tree, known: Collection[str]) -> list[HandIn]:
    found: dict[str, HandIn] = {}
    for path, file in tree.items():
        if match := _NAME.fullmatch(path):
            name, number, rest = match.groups()
            student = Student(number or name, name, aliases=[f"Participant {number or name}"])
            hand_in = found.setdefault(student.id, HandIn([student]))
            if not path.endswith("/"):
                hand_in.files[rest or path] = file
    return list(found.values())
