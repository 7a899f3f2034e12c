"""Who handed in what, from the names of a download's files. Each platform is one module."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from grader.classroom.lms.download import Downloaded, attempt_of
from grader.classroom.lms.layouts import canvas, folder, gradescope, moodle
from grader.classroom.lms.layouts.tree import HandIn, Sorting, Tree

__all__ = ["HandIn", "Sorting", "sort_files"]

_PLATFORMS = {"gradescope": gradescope, "moodle": moodle, "canvas": canvas}


def sort_files(
    files: Sequence[Downloaded], expected: Collection[str], layout: str | None
) -> Sorting:
    """`expected` are the names of the assignment's files. MarkUs's layout is a plain folder's."""
    known = {name.casefold() for name in expected}
    tree = _unwrapped({file.path: file for file in files}, known)
    layout = layout or _platform_of(tree) or "folder"
    sorting = Sorting(layout, _PLATFORMS.get(layout, folder).hand_ins(tree, known))
    used = {file.path for each in sorting.hand_ins for file in each.files.values()}
    used.update(file.path for each in sorting.hand_ins for file in each.superseded)
    sorting.unattributed = [
        file.path
        for name, file in tree.items()
        if file.path not in used and not name.endswith("/") and name != gradescope.METADATA
    ]
    for hand_in in sorting.hand_ins:
        attempt = attempt_of(hand_in.files)
        for student in hand_in.students:
            student.attempt = attempt
            if earlier := sorted({file.path for file in hand_in.superseded}):
                listed = ", ".join(earlier[:3]) + (", ..." if earlier[3:] else "")
                student.notes = [*student.notes, f"Not graded, as an earlier attempt: {listed}."]
    return sorting


def _platform_of(tree: Tree) -> str | None:
    return next((name for name, module in _PLATFORMS.items() if module.recognises(tree)), None)


def _unwrapped(tree: Tree, known: Collection[str]) -> Tree:
    """Look inside a lone folder, unless it is the one student's of a class of one."""
    inner = tree
    while len({name.partition("/")[0] for name in inner}) == 1 and not _platform_of(inner):
        inner = {rest: file for name, file in inner.items() if (rest := name.partition("/")[2])}
        # Beside one of the assignment's own files, a few more are that student's helpers.
        few = 4 if any(name.casefold() in known for name in inner) else 1
        if _platform_of(inner) or len(folder.hand_ins(inner, known)) > few:
            return inner
    return tree
