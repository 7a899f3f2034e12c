"""For root without Landlock: a root folder for `chroot` that holds only the libraries."""

from __future__ import annotations

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from grader.errors import GraderError
from grader.sandbox.libraries import Libraries


def build_jail(jail: Path, libraries: Libraries) -> None:
    """Every library keeps its path, so that the warm interpreter can go on importing."""
    if os.statvfs(jail).f_flag & os.ST_NOEXEC:
        raise GraderError(f"Libraries cannot run from {jail.parent}; set TMPDIR to another folder.")
    unused = {str(Path(os.__file__).resolve().with_name("test")), *map(str, libraries.hidden)}
    for root in libraries.roots:
        if root.is_file():
            _place(jail, str(root))
        else:
            _mirror(jail, str(root), unused, shared=root in libraries.shared)
    # Names that lead to the same places, such as /lib for /usr/lib.
    for alias in (*libraries.python, *libraries.system, Path("/lib"), Path("/lib64")):
        inside = jail / alias.relative_to("/")
        if alias.exists() and not os.path.lexists(inside):
            inside.parent.mkdir(parents=True, exist_ok=True)
            inside.symlink_to(
                os.path.relpath(jail / alias.resolve().relative_to("/"), inside.parent.resolve())
            )
    (jail / "dev").mkdir()
    for device in ("/dev/null", "/dev/urandom"):
        with suppress(PermissionError):
            os.mknod(f"{jail}{device}", stat.S_IFCHR, os.stat(device).st_rdev)
            os.chmod(f"{jail}{device}", 0o666)


def _mirror(jail: Path, folder: str, unused: set[str], shared: bool) -> None:
    os.makedirs(f"{jail}{folder}", exist_ok=True)
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.path in unused or (shared and ".so" not in entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                _mirror(jail, entry.path, unused, shared=False)
            elif entry.is_file():
                if entry.is_symlink():
                    target = Path(entry.path).resolve()
                    if any(target.is_relative_to(hidden) for hidden in unused):
                        continue
                    _place(jail, str(target))
                    with suppress(FileExistsError):
                        os.symlink(target, f"{jail}{entry.path}")
                else:
                    _place(jail, entry.path)


def _place(jail: Path, file: str) -> None:
    """A hard link is cheap, but shares the file's mode, which must let strangers only read."""
    inside = f"{jail}{file}"
    if os.path.lexists(inside):
        return
    os.makedirs(os.path.dirname(inside), exist_ok=True)
    if os.stat(file).st_mode & (stat.S_IROTH | stat.S_IWOTH) == stat.S_IROTH:
        with suppress(OSError):  # another file system
            os.link(file, inside)
            return
    shutil.copyfile(file, inside)
