"""Confines a freshly forked worker. What can be worked out once is, in the server."""

from __future__ import annotations

import ctypes
import os
import resource
import signal
import stat
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

from landlock import FSAccess, Ruleset  # type: ignore[import-untyped]

from grader.errors import GraderError
from grader.program import Program
from grader.sandbox import host, scratch
from grader.sandbox.libraries import Libraries, Needs, needs_of
from grader.sandbox.pools import replace_process_pools
from grader.sandbox.syscalls import build_filter

_LIBRARY_BYTES = 1 << 30  # address space that heavy libraries may take beyond the memory limit
_OPEN_FILES = 64
_PR_SET_PDEATHSIG, _PR_SET_KEEPCAPS = 1, 8
_PR_CAP_AMBIENT, _AMBIENT_RAISE = 47, 2
_CAPABILITY_VERSION = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)
_prctl, _capset = _libc.prctl, _libc.capset


class Confinement:
    """Made in the sandbox's folder, `home`; `enter` is called in a scratch folder within it."""

    def __init__(self, layers: Collection[str], private: Sequence[str], home: Path) -> None:
        self._layers = layers
        self._home = home
        self._server = os.getpid()
        libraries = Libraries(private)
        sys.path[:] = [entry for entry in sys.path if Path(entry) in libraries.python]
        self._roots = [(str(root), root.is_dir()) for root in libraries.roots]
        self._secrets = [
            path for name in private for path in _samples(name, [*libraries.roots, home])
        ]
        self._filter = build_filter()
        self._uids = host.worker_uids()
        self._capability = 0
        self._interpreters: dict[str, Needs] = {}
        if "chroot" in layers:
            from grader.sandbox.jail import build_jail

            build_jail(home, libraries)
        if "landlock" in layers:
            # Rulesets intersect. This long one is built once, and each worker adds a short one.
            self._everything = FSAccess.all()
            # Without REFER, it would forbid moving files between folders.
            self._shared = Ruleset(FSAccess.READ_FILE | (self._everything & FSAccess.REFER))
            self._shared.allow(*libraries.readable, *_DEVICES, rules=FSAccess.READ_FILE)
            self._shared.allow(home)
            if "uid" in layers and not _open_to_all(libraries, home):
                # As with an interpreter in /root. Landlock still decides what can be opened.
                may_search = host.CAP_DAC_READ_SEARCH in host.capabilities()
                self._capability = 1 << (
                    host.CAP_DAC_READ_SEARCH if may_search else host.CAP_DAC_OVERRIDE
                )

    def admit(self, executable: str, folders: list[str]) -> None:
        """Prepare, once, for workers that become this interpreter. They can execute no other."""
        if executable in self._interpreters:
            return
        needs = self._interpreters[executable] = needs_of(executable, folders)
        self._exec_filter = build_filter(may_exec=True)
        if "chroot" in self._layers:
            from grader.sandbox.jail import add_to_jail

            add_to_jail(self._home, needs)
        if "landlock" in self._layers:
            ctypes.set_errno(0)
            self._shared.allow(
                *needs.executables, *needs.libraries, *needs.folders, rules=FSAccess.READ_FILE
            )

    def enter(self, program: Program, megabytes: int, keep: Iterable[int]) -> None:
        """`keep` are the only descriptors, besides the standard three, that stay open."""
        self._statm = os.open("/proc/self/statm", os.O_RDONLY)
        tasks = int(Path("/proc/loadavg").read_text().split()[3].split("/")[1])
        with suppress(OSError):  # should the machine run out of memory, let it kill a worker
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        if "chroot" in self._layers:
            os.chroot(self._home)
        needs = self._interpreters[program.interpreter.command[0]] if program.interpreter else None
        self._drop_privileges(across_exec=bool(needs))
        # Only now, since a change of uid clears it.
        _checked(_prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        if os.getppid() != self._server:
            os._exit(1)
        if "landlock" in self._layers:
            self._restrict_files(program, needs)
        _close_all_but([*keep, self._statm])
        scratch.furnish(program, os.symlink)
        here = os.getcwd()
        os.environ.update(HOME=here, TMPDIR=here, MPLCONFIGDIR=f"{here}/.matplotlib")
        if "tempfile" in sys.modules:
            vars(sys.modules["tempfile"])["tempdir"] = here
        replace_process_pools(program)
        if "rlimits" in self._layers:
            self._limit(megabytes, 0 if "uid" in self._layers else tasks)
        if "seccomp" in self._layers:
            (self._exec_filter if needs else self._filter).load()
        self._prove()

    def _drop_privileges(self, across_exec: bool) -> None:
        if "uid" in self._layers:
            uid = self._uids[os.getpid() % len(self._uids)]
            os.chown(".", uid, uid)
            _checked(_prctl(_PR_SET_KEEPCAPS, 1, 0, 0, 0))
            os.setgroups([])
            os.setresgid(uid, uid, uid)
            os.setresuid(uid, uid, uid)
        inheritable = self._capability if across_exec else 0
        sets = _CapabilitySets(self._capability, self._capability, inheritable)
        _checked(_capset(_CapabilityHeader(_CAPABILITY_VERSION, 0), sets))
        if inheritable:
            _checked(_prctl(_PR_CAP_AMBIENT, _AMBIENT_RAISE, inheritable.bit_length() - 1, 0, 0))

    def _restrict_files(self, program: Program, needs: Needs | None) -> None:
        ctypes.set_errno(0)  # the library takes any earlier error for its own
        own = Ruleset(self._everything)
        own.allow(*(root for root, is_folder in self._roots if is_folder), rules=_READ_FOLDER)
        files = [root for root, is_folder in self._roots if not is_folder]
        own.allow(*files, *program.data.values(), *_DEVICES, rules=FSAccess.READ_FILE)
        own.allow(os.devnull, rules=FSAccess.WRITE_FILE)
        own.allow(".", rules=self._everything & ~FSAccess.EXECUTE)
        if needs:
            own.allow(*needs.folders, rules=_READ_FOLDER)
            own.allow(*needs.libraries, rules=FSAccess.READ_FILE)
            own.allow(*needs.executables, rules=FSAccess.READ_FILE | FSAccess.EXECUTE)
        self._shared.apply()
        own.apply()

    def _limit(self, megabytes: int, other_tasks: int) -> None:
        memory = self._address_space() + (megabytes << 20)
        _lower(resource.RLIMIT_AS, memory, memory + _LIBRARY_BYTES)
        _lower(resource.RLIMIT_FSIZE, scratch.MAX_BYTES)
        _lower(resource.RLIMIT_NOFILE, _OPEN_FILES)
        _lower(resource.RLIMIT_NPROC, other_tasks + 256)  # counts all the threads of a uid
        _lower(resource.RLIMIT_CORE, 0)

    def _address_space(self) -> int:
        return int(os.pread(self._statm, 100, 0).split()[0]) * resource.getpagesize()

    @contextmanager
    def room_to_import(self) -> Iterator[None]:
        """A library takes none of a program's memory, whether or not the server had loaded it."""
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        before = self._address_space()
        resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
        try:
            yield
        finally:
            if soft != resource.RLIM_INFINITY:
                _lower(resource.RLIMIT_AS, soft + self._address_space() - before, hard)

    def _prove(self) -> None:
        for path in self._secrets:
            try:
                os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
            except OSError:
                continue
            raise GraderError(f"student code would be able to read {path}")


_CapabilityHeader, _CapabilitySets = ctypes.c_uint32 * 2, ctypes.c_uint32 * 6
_DEVICES = (os.devnull, "/dev/urandom")
_READ_FOLDER = FSAccess.READ_FILE | FSAccess.READ_DIR


def _checked(result: int) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _lower(limit: int, soft: int, hard: int | None = None) -> None:
    hard = soft if hard is None else hard
    ceiling = resource.getrlimit(limit)[1]
    if ceiling != resource.RLIM_INFINITY:
        hard = min(hard, ceiling)
    resource.setrlimit(limit, (min(soft, hard), hard))


def _close_all_but(keep: list[int]) -> None:
    edges = [2, *sorted(keep), 1 << 16]
    for low, high in pairwise(edges):
        os.closerange(low + 1, high)


def _open_to_all(libraries: Libraries, home: Path) -> bool:
    """Whether a stranger's uid can reach each installed package."""
    folders = {home, *home.parents, *(up for root in libraries.roots for up in root.parents)}
    for root in filter(Path.is_dir, libraries.python):
        folders.add(root)
        with os.scandir(root) as entries:
            if any(not e.stat(follow_symlinks=False).st_mode & stat.S_IROTH for e in entries):
                return False
    return all(folder.stat().st_mode & stat.S_IXOTH for folder in folders)


def _samples(name: str, public: list[Path]) -> Iterator[str]:
    """The path, and the first file in it that is not under a `public` path."""
    path = Path(name).resolve()
    listed = (path.is_relative_to(root) or root.is_relative_to(path) for root in public)
    if not (path.is_dir() and any(listed)):
        yield str(path)
    for folder, subfolders, files in os.walk(path):
        subfolders[:] = [sub for sub in subfolders if Path(folder, sub) not in public]
        if files := [file for file in files if not Path(folder, file).is_symlink()]:
            yield os.path.join(folder, files[0])
            return
