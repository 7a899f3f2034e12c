"""Decides which function answers each wanted name, and what the other names in the code mean."""

from __future__ import annotations

from grader.languages.octave.source import MFile, MFunction
from grader.languages.python.loading.files import is_draft, plain_stem, stem_of
from grader.program import Program, Wanted

# These bound the judge's own time and memory. A homework has a few thousand bytes.
_MAX_BYTES = 1 << 20
_MAX_COPIES = 8 << 20  # in bytes, since each function may be copied to a file of its own
_FILE_COST = 2000


class OctaveFinder:
    def __init__(self, program: Program) -> None:
        self.wanted = {name: w for w in program.wanted for name in (w.name, *w.aliases)}
        self.sources: list[MFile] = []
        self.unread: list[str] = []
        self._read(program.files)
        self.sources.sort(key=lambda s: (is_draft(s.path), s.path.count("/"), s.path))

        self.homes: dict[str, MFunction] = {}  # the written ones only
        self.absent: dict[str, str] = {}
        self.ambiguous: dict[str, str] = {}
        self.passed_over: list[MFunction] = []
        for wanted in program.wanted:
            self._choose(wanted)

        #: The student's helpers that lie beside the answers, and may shadow Octave's functions.
        self.helpers: dict[str, MFunction] = {}
        #: Scripts, their functions, and the files of other folders: these shadow nothing.
        self.spares: dict[str, MFunction | MFile] = {}
        self._collect_helpers()

    def _read(self, files: dict[str, bytes]) -> None:
        """The likeliest answers come first, so that a bundled toolbox cannot crowd them out."""

        def priority(path: str) -> tuple[bool, int, int, str]:
            return stem_of(path) not in self.wanted, path.count("/"), len(files[path]), path

        room, copies = _MAX_BYTES, _MAX_COPIES
        for path in sorted((path for path in files if path.endswith(".m")), key=priority):
            size = len(files[path])
            if size <= room:
                room -= size
                source = MFile(path, files[path])
                if (cost := len(source.functions) * (size + _FILE_COST)) <= copies:
                    copies -= cost
                    self.sources.append(source)
                    continue
            self.unread.append(path)

    def _choose(self, wanted: Wanted) -> None:
        ranks = {
            function: (is_draft(source.path), closeness, source.path.count("/"))
            for source in self.sources
            for function in source.functions
            if (closeness := self._closeness(function, wanted)) is not None
        }
        candidates = sorted(ranks, key=ranks.__getitem__)
        # A draft is no answer when the real file is there, though that be empty.
        written = [f for f in candidates if f.is_written and ranks[f][0] == ranks[candidates[0]][0]]
        if not written:
            self.absent[wanted.name] = self._why_absent(wanted, candidates)
            return
        best = self.homes[wanted.name] = written[0]
        self.passed_over += [f for f in written[1:] if f.is_primary]
        rivals = {f.source.path: _fingerprint(f) for f in written if ranks[f] == ranks[best]}
        if len(set(rivals.values())) > 1:
            self.ambiguous[wanted.name] = (
                f"`{wanted.name}` is defined differently in {' and in '.join(rivals)}, "
                "and their names do not say which one is meant."
            )

    def _closeness(self, function: MFunction, wanted: Wanted) -> int | None:
        """The lowest wins. None if it is not that function at all."""
        names = [wanted.name, *wanted.aliases]
        source = function.source
        if function.is_primary and source.stem in self.wanted:
            return names.index(source.stem) if source.stem in names else None
        is_named_so = plain_stem(source.stem) in [name.lower() for name in names]
        if function.declared_name not in names and not (function.is_primary and is_named_so):
            return None
        is_subfunction = bool(source.primary) and not function.is_primary
        return len(names) + (0 if is_named_so else 1 + is_subfunction)

    def _why_absent(self, wanted: Wanted, templates: list[MFunction]) -> str:
        name = wanted.name
        if templates:
            return f"`{name}` is not implemented: it has only the template's placeholders."
        if script := next((s for s in self.sources if s.stem in (name, *wanted.aliases)), None):
            return f"{script.path} should begin with the template's `function` line."
        from difflib import get_close_matches

        others = {s.stem.lower(): s for s in self.sources if s.stem not in self.wanted}
        for close in get_close_matches(name.lower(), others, n=1, cutoff=0.8):
            return (
                f"`{name}` was not found. Did you mean {others[close].path}? "
                f"If so, rename it to {name}.m."
            )
        return f"`{name}` was not found. It belongs in {name}.m."

    def _collect_helpers(self) -> None:
        homes = self.homes.values()
        beside = {home.source.folder / sub for home in homes for sub in ("", "private")}
        for home in homes:
            if not home.is_primary:  # it is taken out of its file, and needs its neighbours
                self.helpers |= {f.declared_name: f for f in home.source.functions}
        for source in self.sources:
            if source.primary is None:
                self.spares.setdefault(source.stem, source)
            elif source.folder in beside and source.stem.isidentifier():
                self.helpers.setdefault(source.stem, source.primary)
            else:
                self.spares.setdefault(source.primary.name, source.primary)
        for function in (f for s in self.sources if s.primary is None for f in s.functions):
            self.spares.setdefault(function.name, function)
        # A second spelling that is written too stays a helper, since one may just call the other.
        seconds = {f.name for f in self.passed_over} - {home.name for home in homes}
        seconds -= self.homes.keys()
        self.helpers = {
            name: function
            for name, function in self.helpers.items()
            if name.isidentifier() and (name not in self.wanted or name in seconds)
        }
        taken = {*self.helpers, *self.wanted}
        self.spares = {n: s for n, s in self.spares.items() if n.isidentifier() and n not in taken}


def _fingerprint(function: MFunction) -> tuple[str, ...]:
    """Its code and its subfunctions', without comments or layout."""
    functions = function.source.functions if function.is_primary else [function]
    return tuple(t.text for f in functions for part in (f.header, *f.body) for t in part)
