"""What every layout takes and gives."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from grader.classroom.lms.download import Downloaded
from grader.classroom.roster import Student

Tree = dict[str, Downloaded]  # by relative path


@dataclass
class HandIn:
    """The latest attempt of one student or one group."""

    students: list[Student]
    files: Tree = field(default_factory=dict)  # under the names that the student gave them
    superseded: list[Downloaded] = field(default_factory=list)


@dataclass
class Sorting:
    layout: str
    hand_ins: list[HandIn]
    unattributed: list[str] = field(default_factory=list)


def split(tree: Tree) -> tuple[dict[str, Tree], Tree]:
    """The top-level folders, each with its files, and the files that lie beside them."""
    folders: dict[str, Tree] = defaultdict(dict)
    loose: Tree = {}
    for path, file in tree.items():
        top, slash, rest = path.partition("/")
        if not slash:
            loose[path] = file
        else:
            folders[top].update({} if path.endswith("/") else {rest: file})
    return dict(folders), loose
