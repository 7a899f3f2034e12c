"""For root without Landlock: a root folder for `chroot` that holds only the libraries."""

from __future__ import annotations

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.errors import GraderError
from grader.sandbox.libraries import Libraries, Needs, needs_of

#: What compilers read, and bytecode for `python -O`. Where the jail is copied, each file counts.
_NEVER_OPENED = (".a", ".c", ".h", ".pxd", ".pyx", ".opt-1.pyc", ".opt-2.pyc")


def build_jail(jail: Path, libraries: Libraries) -> None:
    """Every library keeps its path, so that the warm interpreter can go on importing."""
    if os.statvfs(jail).f_flag & os.ST_NOEXEC:
        raise GraderError(f"Libraries cannot run from {jail.parent}; set TMPDIR to another folder.")
    hidden = libraries.hidden
    files = [file for root in libraries.python + libraries.system for file in _files(root, hidden)]
    extensions = [file for file in files if file.endswith(".so")]
    for start in range(0, len(extensions), 200):
        files += needs_of(sys.executable, preloaded=extensions[start : start + 200]).libraries
    _place(jail, files)
    (jail / "dev").mkdir()
    for device in ("/dev/null", "/dev/urandom"):
        with suppress(PermissionError):
            os.mknod(f"{jail}{device}", stat.S_IFCHR, os.stat(device).st_rdev)
            os.chmod(f"{jail}{device}", 0o666)


def add_to_jail(jail: Path, needs: Needs) -> None:
    """Add a program that a worker may become."""
    files = [file for folder in needs.folders for file in _files(Path(folder), set())]
    files += needs.executables + needs.libraries
    _place(jail, [file for file in files if not os.path.exists(f"{jail}{file}")])
    for file in needs.executables:
        if not os.access(f"{jail}{file}", os.X_OK):  # a copy
            os.chmod(f"{jail}{file}", 0o755)


def _place(jail: Path, files: list[str]) -> None:
    for folder in {os.path.dirname(file) for file in files}:
        os.makedirs(f"{jail}{folder}", exist_ok=True)
    linking = True
    for file in dict.fromkeys(files):
        status = os.stat(file)
        # A hard link is cheap, but shares the file's mode, which must let strangers only read.
        if linking and status.st_mode & (stat.S_IROTH | stat.S_IWOTH) == stat.S_IROTH:
            try:
                os.link(os.path.realpath(file) if os.path.islink(file) else file, f"{jail}{file}")
                continue
            except OSError:  # another file system
                linking = False
        shutil.copyfile(file, f"{jail}{file}")
        os.utime(f"{jail}{file}", (status.st_atime, status.st_mtime))  # or its bytecode is stale


def _files(root: Path, hidden: set[str]) -> Iterator[str]:
    real_root = str(root.resolve())
    if real_root in hidden:
        return
    if root.is_file():
        yield str(root)
    for folder, subfolders, names in os.walk(root):
        real = real_root + folder.removeprefix(str(root))
        subfolders[:] = [
            name for name in subfolders if f"{real}/{name}" not in hidden and _used(folder, name)
        ]
        for name in names:
            file = f"{folder}/{name}"
            if os.path.islink(file):
                target = Path(file).resolve()
                if target.is_file() and not any(map(target.is_relative_to, hidden)):
                    yield file
            elif f"{real}/{name}" not in hidden and not name.endswith(_NEVER_OPENED):
                yield file


def _used(folder: str, name: str) -> bool:
    """Libraries' own tests are half of their bulk. Only `numpy.testing` imports any.

    IPython brings thousands of type stubs, for completing names as they are typed.
    """
    if name == "typeshed" or name.endswith("-stubs"):
        return False
    return name not in ("test", "tests") or folder.endswith("numpy/_core")
