"""Reading folders, writing files safely, and the folder for what can be computed again."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from grader.errors import UsageError


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` whole or not at all, making its folders.

    A link at `path` is replaced, not followed. What root makes goes to the owner of the folder
    that it is made in, so that a container leaves files which its user can delete.
    """
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        _make_folder(path.parent)
        with open(draft, "xb") as file:
            file.write(data)
        _hand_over(draft)
        os.replace(draft, path)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def files_under(folder: Path, left_out: Collection[str] = ()) -> dict[str, bytes]:
    """By relative path, without hidden files, bytecode, or the top-level names in `left_out`."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if path.parts[0] not in left_out
        and not any(part.startswith((".", "__pycache__")) for part in path.parts)
    }


def engine_files(left_out: Collection[str] = ()) -> dict[str, bytes]:
    files = files_under(Path(__file__).parent, left_out)
    return {f"grader/{name}": content for name, content in files.items()}


def cache_folder() -> Path | None:
    """This user's cache, or None if there is no place for one that others cannot tamper with."""
    try:
        folder = _user_caches() / "grader"
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        folder = folder.resolve()
        return folder if _is_private(folder) else None
    except (OSError, RuntimeError):  # RuntimeError: a user without a home
        return None


def _user_caches() -> Path:
    chosen = Path(os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME", ""))
    if chosen.is_absolute():
        return chosen
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")


def _is_private(folder: Path) -> bool:
    """Whether only this user can open the folder, or put another in its place."""
    if sys.platform == "win32":
        return True  # a profile's folders inherit an access list for its user alone
    own = folder.stat()
    if own.st_uid != os.geteuid() or own.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return False
    return all(
        above.st_uid in (0, own.st_uid)
        and (above.st_mode & stat.S_ISVTX or not above.st_mode & stat.S_IWOTH)
        for above in map(Path.stat, folder.parents)
    )


def _make_folder(folder: Path) -> None:
    for missing in [part for part in (*reversed(folder.parents), folder) if not part.exists()]:
        missing.mkdir(exist_ok=True)
        _hand_over(missing)


def _hand_over(path: Path) -> None:
    if sys.platform != "win32" and os.geteuid() == 0:
        folder = path.parent.stat()
        with suppress(OSError):  # some mounts have no owners to change
            os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)
