"""Canvas: a flat zip of `name_[LATE_]userid_fileid_file name`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from grader.classroom.lms.download import Downloaded
from grader.classroom.lms.layouts.tree import HandIn, Tree, split
from grader.classroom.roster import Student
from grader.intake import kinds

_FILE = r"(?:(?P<number>\d+)_(?P<file>.+)|(?P<entry>text\.html|link\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_{_FILE}")
_NAMED = re.compile(rf"(?P<name>[^\s.]*?)_(?P<late>LATE_|late_)?(?P<id>\d+)_{_FILE}")
# Canvas adds this to any name that the student has uploaded before, for any assignment.
_CLASH = re.compile(r"-(?:[1-7]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(?:\.\w+){1,2}$)")


class _Upload(NamedTuple):
    number: int  # Canvas numbers files in the order that they arrive
    name: str
    late: bool
    file: Downloaded


def recognises(tree: Tree) -> bool:
    folders, loose = split(tree)
    matches = [match for name in loose if (match := _match(name))]
    people = {(match["name"], match["id"]) for match in matches}
    numbers = [match["number"] for match in matches if match["number"]]
    # In `ann_2027_03_hw.zip` the numbers are a date, and so are much the same for everyone.
    return (
        2 * len(matches) > len(folders) + len(loose)
        and len({id for _, id in people}) > 0.9 * len(people)
        and len(set(numbers)) >= 0.9 * len(numbers)
    )


def hand_ins(tree: Tree, known: Collection[str]) -> list[HandIn]:
    uploads: dict[str, dict[str, list[_Upload]]] = defaultdict(lambda: defaultdict(list))
    for path, file in split(tree)[1].items():
        if match := _match(path):
            name = match["file"] or match["entry"]
            upload = _Upload(int(match["number"] or 0), name, bool(match["late"]), file)
            uploads[match["id"]][match["name"]].append(upload)
    return [
        _hand_in(Student(id if len(by_name) == 1 else f"{name}_{id}", name), own, known)
        for id, by_name in uploads.items()
        for name, own in by_name.items()
    ]


def _match(name: str) -> re.Match[str] | None:
    return _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name)


def _hand_in(student: Student, uploads: list[_Upload], known: Collection[str]) -> HandIn:
    versions: dict[str, list[_Upload]] = defaultdict(list)
    for upload in sorted(uploads, key=lambda upload: upload.number):
        versions[_CLASH.sub("", upload.name)].append(upload)
    hand_in = HandIn([student])
    for name, same in versions.items():
        # `part-1.ipynb` and `part-2.ipynb` are two files, and not two versions of `part.ipynb`.
        parts = {upload.name: upload for upload in same}
        whole = name in parts or name.casefold() in known or kinds.kind_of(name) == "archive"
        kept = {name: same[-1]} if whole else parts
        hand_in.files.update({name: upload.file for name, upload in kept.items()})
        hand_in.superseded += [upload.file for upload in same if upload not in kept.values()]
        student.flagged_late = student.flagged_late or any(each.late for each in kept.values())
    return hand_in
