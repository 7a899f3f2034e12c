"""A course folder: `reference/ID/`, `stubs/ID/` and `data/ID/` for each assignment."""

from __future__ import annotations

import re
import traceback
from collections.abc import Collection, Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from grader.errors import AssignmentError, UsageError
from grader.rubric.assignment import ORIGIN, Assignment
from grader.rubric.completion import complete
from grader.rubric.edits import Convention, Misfit, Mistake, edited
from grader.rubric.forbidden import require_real_names
from grader.rubric.solution import MARKING, MISTAKES, RUBRIC
from grader.rubric.targets import Declaration

__all__ = ["MARKING", "MISTAKES", "RUBRIC", "Course", "load_rubric"]

_DEFINED = re.compile(r"(?m)^(?:def |class )?(\w+)")


class Course:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or _bundled_folder()).absolute()

    def ids(self) -> list[str]:
        ids = sorted(path.parent.name for path in self.folder.glob(f"reference/*/{RUBRIC}"))
        if not ids:
            raise UsageError(f"{self.folder} has no assignments. Start one with `grader new ID`.")
        return ids

    def assignment(self, id: str, data: Path | None = None) -> Assignment:
        """`data` holds files to use in place of the assignment's own."""
        if id not in (ids := self.ids()):
            raise UsageError(
                f"There is no assignment {id!r}. Choose from {', '.join(ids)}, "
                "or give your own folder with --course."
            )
        return self._completed(self._rubric(id), data)

    def _completed(self, assignment: Assignment, data: Path | None) -> Assignment:
        folder, id = assignment.folder, assignment.id
        names = assignment.files + assignment.given
        for name in names:
            if names.count(name) > 1 or name in (RUBRIC, MISTAKES, MARKING):
                raise AssignmentError(f"{folder / RUBRIC}: {name} cannot be handed out like that")
            if not (folder / name).is_file():
                raise AssignmentError(f"{folder / RUBRIC}: it names {name}, which is not beside it")
        for name in assignment.data_folders:
            is_inside = not (Path(name).is_absolute() or ".." in Path(name).parts)
            if not (is_inside and (assignment.data_folder / name).is_dir()):
                raise AssignmentError(f"{folder / RUBRIC}: {name} is not a folder in data/{id}")
        _add_staff_files(assignment)  # first, since it adds to the given files
        try:
            require_real_names(assignment.rules, assignment.given_files)
        except AssignmentError as error:
            raise AssignmentError(f"{folder / RUBRIC}: {error}") from None
        if data is not None:
            _replace_data(assignment, data)
        return assignment

    def recognise(self, names: Collection[str], data: Path | None = None) -> Assignment:
        """The one assignment that a submission with these file and function names is for."""
        found = {name.casefold() for name in names}
        # Loading a rubric takes time, and may import PyTorch. Until then, this is its best case.
        matches = {id: found & self._possible_names(id) for id in self.ids()}
        rubrics: dict[str, Assignment] = {}
        clear: list[str] = []
        likely = [id for id, own in matches.items() if own or len(matches) == 1]
        for id in sorted(likely, key=lambda id: -len(matches[id])):
            rubrics[id] = self._rubric(id)
            matches[id] = found & _names_in(rubrics[id])
            if clear := [each for each in rubrics if _is_clear(each, matches)]:
                break
        # Failing that, the names may be the whole of one assignment and a part of the others.
        clear = clear or [
            id
            for id, rubric in rubrics.items()
            if all(matches[id] >= names for names in (_code_in(rubric), *matches.values()))
        ]
        if len(clear) != 1:
            likely = [id for id, own in matches.items() if own] or list(matches)
            raise UsageError(
                "Cannot tell which assignment this is. "
                f"Add --assignment with one of: {', '.join(likely)}."
            )
        return self._completed(rubrics[clear[0]], data)

    def _possible_names(self, id: str) -> set[str]:
        """At least those of `_names_in`, from the files' text alone."""
        folder, names = self.folder / "reference" / id, set()
        for path in folder.rglob("*.py"):
            if (relative := path.relative_to(folder)).parts[0] != "alternatives":
                text = path.read_text("utf-8", "replace")
                names.update([relative.as_posix(), *_DEFINED.findall(text)])
                if path.name == RUBRIC:  # for aliases
                    names.update(re.findall(r"""["'](\w+)""", text))
        return {name.casefold() for name in names}

    def _rubric(self, id: str) -> Assignment:
        return load_rubric(self.folder / "reference" / id / RUBRIC, id, self.folder / "data" / id)


def load_rubric(
    path: Path, id: str, data_folder: Path, declarations: Sequence[Declaration] | None = None
) -> Assignment:
    """Targets are read from the solution beside it, unless a kit gives their `declarations`."""
    token = ORIGIN.set(path.parent if declarations is None else declarations)
    try:
        found = [value for value in _run(path).values() if isinstance(value, Assignment)]
    finally:
        ORIGIN.reset(token)
    if len(found) != 1:
        raise AssignmentError(f"{path}: it should make one Assignment, and makes {len(found)}")
    assignment = found[0]
    for target in assignment.unapplied:
        raise AssignmentError(f"{path}: a `holds` or `compares` of {target} lacks its `@`")
    assignment.id, assignment.folder = id, path.parent
    assignment.data_folder = data_folder
    assignment.data_files = _files_in(data_folder, assignment.data_folders)
    return assignment


def _bundled_folder() -> Path:
    beside_engine = Path(__file__).parents[2]
    installed = beside_engine / "grader_course"  # a checkout has reference/ itself
    return installed if installed.is_dir() else beside_engine


def _add_staff_files(assignment: Assignment) -> None:
    path = assignment.folder / MARKING
    marking = _run(path) if path.exists() else {}
    if "SEED" not in marking:
        raise AssignmentError(f"{path}: it should set SEED, the secret behind the grading cases")
    assignment.seed = str(marking["SEED"])
    assignment.guides = marking.get("GUIDES", {})
    assignment.equivalent_mutants = marking.get("EQUIVALENT_MUTANTS", {})
    path = assignment.folder / MISTAKES
    edits = _run(path) if path.exists() else {}
    assignment.mistakes = edits.get("MISTAKES", [])
    assignment.conventions = edits.get("CONVENTIONS", [])
    _require_listed(path, edits, {Mistake: "MISTAKES", Convention: "CONVENTIONS"})
    every_edit = (*assignment.mistakes, *assignment.conventions)
    complete(assignment, (name for edit in every_edit for name in edit.targets))
    ids = set()
    for number, edit in enumerate(every_edit):
        edit.number = number
        if unknown := set(edit.targets) - set(assignment.targets):
            raise AssignmentError(
                f"{path}: {edit.name} is about {min(unknown)}, which is undeclared"
            )
        if edit.id in ids:
            raise AssignmentError(f"{path}: there are two entries {edit.id}")
        ids.add(edit.id)
        try:
            edited(assignment.solution, [edit])
        except Misfit as error:
            raise AssignmentError(f"{path}: {error}") from None


def _require_listed(path: Path, namespace: dict[str, Any], lists: dict[type, str]) -> None:
    """A convention in a misspelt list would be passed over, and cost right code its marks."""
    for value in namespace.values():
        for edit in value if isinstance(value, list | tuple) else [value]:
            name = lists.get(type(edit))
            if name and edit not in namespace.get(name, ()):
                raise AssignmentError(f"{path}: {edit.id} is not in the list {name}")


def _replace_data(assignment: Assignment, folder: Path) -> None:
    if not folder.is_dir():
        raise UsageError(f"--data {folder} is not a folder.")
    own = _files_in(folder, assignment.data_folders)
    if missing := sorted(set(assignment.data_files) - set(own)):
        raise UsageError(f"--data {folder} lacks {', '.join(missing)}.")
    assignment.data_folder = folder
    assignment.data_files = {name: own[name] for name in assignment.data_files}


def _files_in(folder: Path, subfolders: Sequence[str]) -> dict[str, Path]:
    """Only the subfolders that the rubric names, since students get all of these."""
    nested = (path for name in subfolders for path in (folder / name).rglob("[!.]*"))
    paths = sorted(filter(Path.is_file, [*folder.glob("[!.]*"), *nested]))
    return {path.relative_to(folder).as_posix(): path.absolute() for path in paths}


def _is_clear(id: str, matches: dict[str, set[str]]) -> bool:
    """Whether twice as much speaks for it alone as for any rival alone."""
    own = matches[id]
    rivals = (names for other, names in matches.items() if other != id)
    return all(len(own - rival) >= max(1, 2 * len(rival - own)) for rival in rivals)


def _names_in(assignment: Assignment) -> set[str]:
    names = {target.root for target in assignment.targets.values()}
    names.update(alias for target in assignment.targets.values() for alias in target.aliases)
    names.update(target.file for target in assignment.targets.values() if target.kind != "answer")
    return {name.casefold() for name in names}


def _code_in(assignment: Assignment) -> set[str]:
    return {t.root.casefold() for t in assignment.targets.values() if t.kind == "code"}


def _run(path: Path) -> dict[str, Any]:
    """Run one of an author's files, and report any error at its line there."""
    namespace = {"__name__": path.stem, "__file__": str(path)}
    try:
        exec(SourceFileLoader(path.stem, str(path)).get_code(path.stem) or "", namespace)
    except SyntaxError as error:
        raise AssignmentError(f"{path}, line {error.lineno}: {error.msg}") from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f.lineno for f in reversed(frames) if f.filename == str(path)), 1)
        kind = "" if isinstance(error, AssignmentError) else f"{type(error).__name__}: "
        raise AssignmentError(f"{path}, line {line}: {kind}{error}") from error
    return namespace
