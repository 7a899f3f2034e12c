"""A plain folder, or MarkUs's download: a folder, an archive or a few loose files per student."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection

from grader.classroom.lms.layouts.tree import HandIn, Tree, split
from grader.classroom.roster import Student
from grader.intake import kinds

_SUFFIX = re.compile(r"(\.tar|\.py|\.ipynb)?\.\w+$", re.I)
# A bare number, as in `student-2`, is part of a name.
_ATTEMPT = re.compile(r"(.+?)(?: ?\((\d+)\)|[-_ ](?:v|attempt[-_ ]?)(\d{1,2}))", re.I)
_SEPARATORS = "-_ ."


def hand_ins(tree: Tree, known: Collection[str]) -> list[HandIn]:
    folders, loose = split(tree)
    owned: dict[str, Tree] = defaultdict(dict, folders)
    rest: Tree = {}
    for name, file in loose.items():
        if owner := _before_known_name(name, known):
            owned[owner][name[len(owner) :].lstrip(_SEPARATORS)] = file
        elif name.casefold() not in known:
            rest[name] = file
    in_pieces = {owner for owner in owned if owner not in folders}
    # Code first, so that a write-up or a data file can join it, but never makes a student.
    for name in sorted(rest, key=lambda name: not _is_work(name)):
        stem = _SUFFIX.sub("", name)
        if kinds.kind_of(name) == "archive":
            owner = stem
        elif _is_work(name):
            owner = _longest_prefix(stem, in_pieces) or stem
        else:
            owner = _longest_prefix(stem, owned)
        if owner:
            owned[owner][name] = rest[name]
    return _latest_attempts(owned)


def _is_work(name: str) -> bool:
    return kinds.kind_of(name) in ("code", "archive")


def _before_known_name(name: str, known: Collection[str]) -> str:
    """`ann` in `ann_model.py`, where the assignment has a `model.py`."""
    for end, character in enumerate(name):
        if character in _SEPARATORS and name[end:].lstrip(_SEPARATORS).casefold() in known:
            return "" if name.casefold() in known else name[:end]
    return ""


def _longest_prefix(stem: str, owners: Collection[str]) -> str:
    ends = [end for end, character in enumerate(f"{stem} ") if character in _SEPARATORS]
    return next((stem[:end] for end in reversed(ends) if stem[:end] in owners), "")


def _latest_attempts(owned: dict[str, Tree]) -> list[HandIn]:
    attempts: dict[str, list[tuple[int, Tree]]] = defaultdict(list)
    for name, files in owned.items():
        match = _ATTEMPT.fullmatch(name)
        owner, number = (match[1], int(match[2] or match[3])) if match else (name, -1)
        attempts[owner].append((number, files))
    found = []
    for owner, versions in attempts.items():
        *earlier, (_, files) = sorted(versions, key=lambda version: version[0])
        hand_in = HandIn([Student(owner)], dict(files))
        for name, file in (pair for _, old in reversed(earlier) for pair in old.items()):
            # A write-up that lies beside the attempts belongs to whichever is graded.
            if (
                name == file.path.rpartition("/")[2]
                and name.startswith(owner)
                and not _is_work(name)
            ):
                hand_in.files.setdefault(name, file)
            else:
                hand_in.superseded.append(file)
        found.append(hand_in)
    return found
