"""A program's Python files, and which of them an import means."""

from __future__ import annotations

import posixpath
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache
from importlib.util import find_spec

from grader.intake.text import TEXT_NOTEBOOKS
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.syntax import Imported
from grader.program import Program

_COPY_MARK = re.compile(r"(?: ?\(\d+\)|-\d+|-[\da-f]{8}-[\da-f-]{27}|(?: - | |-)copy ?\d*)+$")
_DRAFT_WORDS = {"old", "backup", "backups", "bak", "draft", "drafts", "checkpoint"}


def plain_stem(stem: str) -> str:
    """A file's name without its case, or what a browser or a file manager adds to a copy."""
    return _COPY_MARK.sub("", stem.lower()).removeprefix("copy of ")


def is_draft(path: str) -> bool:
    return not _DRAFT_WORDS.isdisjoint(re.findall("[a-z]+", path.lower()))


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


@cache
def _is_library(root: str) -> bool:
    if root in sys.stdlib_module_names or root in sys.modules:
        return True
    spec = find_spec(root)
    return spec is not None and spec.origin is not None


class Files:
    def __init__(self, program: Program) -> None:
        wanted = frozenset(name for w in program.wanted for name in (w.name, *w.aliases))
        self._wanted = wanted
        self.own = [
            Source(path, content, wanted, accepts_python2=program.python2)
            for path, content in sorted(program.files.items())
            if path.endswith((".py", ".ipynb", *TEXT_NOTEBOOKS))
        ]
        written = {each.path: each for source in self.own for each in source.written_files()}
        self.own += [source for path, source in written.items() if path not in program.files]
        self.given = [
            Source(path, content, wanted, given=True)
            for path, content in sorted(program.given.items())
            if path.endswith(".py")
        ]
        # Modules that the work may have been in, before it was renamed or pasted together.
        self._expected = wanted | {stem_of(w.file) for w in program.wanted}
        layout = {*program.given, *(w.file for w in program.wanted)}
        self._folders = {p for path in (*program.files, *layout) for p in path.split("/")[:-1]}
        if any("/" in path for path in layout):
            _restore_folders(self.own, layout)
            _name_packages([*self.own, *self.given], layout)
        self._empty: dict[str, Source] = {}
        #: By the stem of a template, the file that has its work.
        self.renamed: dict[str, Source] = {}

    def module(self, importer: Source, name: str, level: int = 0) -> Source | None:
        """The file that `import name` means, or None if it is a library's."""
        if exact := self._in_package(importer, name, level):
            return exact
        if not name:
            return self.package(importer.folder)
        *folders, last = name.split(".")
        found = self._nearest(importer, last, folders)
        inner = None if level or folders else found or self._given_module(last)
        if inner and self.parent(inner) and _is_library(last):
            return None  # `import random` does not mean a package's own random.py
        if found and (folders or level or f"{importer.folder}/".startswith(_prefix(found))):
            return found
        if not folders and (given := self._given_module(last)) and given is not importer:
            return found or given
        if not level and _is_library(folders[0] if folders else last):
            return None
        if found := found or self._nearest(importer, last, []) or self._given_module(last):
            return found
        prefixed = (s for s in self.own if plain_stem(s.stem).endswith(f"_{last.lower()}"))
        # A platform may put the student's name before the file's.
        if (found := self.renamed.get(last) or next(prefixed, None)) and found is not importer:
            return found
        if last in self._expected or last in self._folders:
            return self.package(name.replace(".", "/"))
        return None

    def _in_package(self, importer: Source, name: str, level: int) -> Source | None:
        """The file of the assignment's packages that Python itself would import."""
        parts = importer.package.split(".") if level else []
        dotted = ".".join(filter(None, [*parts[: len(parts) - level + 1], name]))
        found = [s for s in (*self.own, *self.given) if s.package and s.module_name == dotted]

        def distance(source: Source) -> tuple[object, ...]:
            shared = posixpath.commonpath([source.folder, importer.folder])
            is_stale = is_draft(source.path) and not is_draft(importer.path)
            return is_stale, source.given, source.is_notebook, -len(shared), len(source.path)

        return min(found, key=distance, default=None)

    def parent(self, source: Source) -> Source | None:
        """The `__init__.py` that Python runs before this file."""
        level = 2 if source.stem == "__init__" else 1
        return self._in_package(source, "", level) if source.package else None

    def by_members(self, importer: Source, name: str, members: list[str]) -> Source | None:
        """For `from name import members`, when the folder is gone or the file has been renamed."""
        if _is_library(name.partition(".")[0]):
            return None
        if any(self._nearest(importer, m, []) or self._given_module(m) for m in members):
            return self.package(name.replace(".", "/"))
        binders = (b for s in importer.statements for each in s.binds.values() for b in each)
        taken = {b.attribute for b in binders if isinstance(b, Imported) and b.module == name}
        return next((s for s in self.own if s is not importer and s.pinned.keys() & taken), None)

    def package(self, folder: str) -> Source:
        """An empty `__init__.py`."""
        return self._empty.setdefault(folder, Source(posixpath.join(folder, "__init__.py")))

    def submodule(self, package: Source, name: str) -> Source | None:
        if package.stem != "__init__":
            return None
        found = self.module(package, name, level=1)
        is_graded_function = name in self._wanted and found and found.stem == "__init__"
        return None if is_graded_function else found

    def behind(self, source: Source) -> list[Source]:
        """Where to look for a name that a file lacks: in the file that it stands in for."""
        others = (self.renamed.get(source.stem), self.shadowed(source))
        return [other for other in others if other and other is not source]

    def shadowed(self, source: Source) -> Source | None:
        """The given file that the student's file of the same name stands in front of."""
        if source.given:
            return None
        same = (given for given in self.given if given.module_name == source.module_name)
        if source.package or source.stem == "__init__":
            return next(same, None)
        return self._given_module(plain_stem(source.stem))

    def helper(self, name: str) -> Source | None:
        """The file that holds a given helper, or a function that has a file to itself."""
        places = [s for s in self.own if s.stem == name or self.shadowed(s)] + self.given
        defines = re.compile(rf"^(?:def|class) +{re.escape(name)}\b", re.M)
        return next((source for source in places if defines.search(source.text)), None)

    def _given_module(self, name: str) -> Source | None:
        found = (source for source in self.given if source.stem.lower() == name.lower())
        return min(found, key=lambda source: len(source.package), default=None)

    def _nearest(self, importer: Source, name: str, folders: list[str]) -> Source | None:
        def matches(source: Source) -> bool:
            *parts, stem = _module_path(source)
            in_place = not folders or parts[-len(folders) :] == folders
            return in_place and plain_stem(stem) == name.lower()

        def distance(source: Source) -> tuple[object, ...]:
            shared = posixpath.commonpath([source.folder, importer.folder])
            depth = source.path.count("/")
            draft = is_draft(source.path) and source.folder != importer.folder
            return draft, -len(shared), source.stem != name, source.is_notebook, depth

        others = (source for source in self.own if source is not importer and matches(source))
        return min(others, key=distance, default=None)


def _restore_folders(own: list[Source], layout: Collection[str]) -> None:
    """Put the files back in their packages, if they came without the folders around them."""
    moves: dict[str, Counter[str]] = defaultdict(Counter)
    strangers = []
    for source in [source for source in own if not is_draft(source.path)]:
        namesakes = [path for path in layout if stem_of(path).lower() == plain_stem(source.stem)]
        homes = [posixpath.dirname(path) for path in namesakes if source.stem != "__init__"]
        if any(_ends_with(source.folder, home) for home in homes):
            continue  # it is in its place
        homes = [home for home in homes if _ends_with(home, source.folder)] or homes
        if len(homes) != 1:
            strangers.append(source)
        elif not any(s.stem == source.stem and _ends_with(s.folder, homes[0]) for s in own):
            moves[source.folder][homes[0]] += 1
            source.folder = homes[0]
    for source in strangers:  # they go with their neighbours
        if homes := list(moves[source.folder]):
            source.folder = posixpath.commonpath(homes) or moves[source.folder].most_common()[0][0]


def _name_packages(sources: list[Source], layout: Collection[str]) -> None:
    roots = {path.partition("/")[0] for path in layout if "/" in path}
    for source in sources:
        parts = source.folder.split("/")
        starts = [place for place, part in enumerate(parts) if part in roots]
        source.package = ".".join(parts[starts[-1] :]) if starts else ""


def _ends_with(folder: str, end: str) -> bool:
    return not end or f"/{folder}".endswith(f"/{end}")


def _module_path(source: Source) -> list[str]:
    folders = source.folder.split("/")
    return folders if source.stem == "__init__" else [*folders, source.stem]


def _prefix(source: Source) -> str:
    """The folder from which a plain import reaches it."""
    return "".join(f"{part}/" for part in _module_path(source)[:-1] if part)
